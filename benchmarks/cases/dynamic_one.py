# /// script
# requires-python = "==3.8.*"
# dependencies = ["sqlalchemy==2.0.31"]
# ///
from contextlib import suppress

from sqlalchemy import Column, ForeignKey, Integer
from sqlalchemy.ext.declarative import declarative_base
from sqlalchemy.orm import exc, relationship


class Node(declarative_base()):
    __tablename__ = "node"
    id = Column(Integer, primary_key=True)
    parent = Column(ForeignKey("node.id"))
    children = relationship("Node", lazy="dynamic")


with suppress(exc.NoResultFound):
    Node().children.one()
