"""GitHub's official schemas, applied to the fake."""

import json
import re
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from jsonschema import Draft4Validator

from tests.support.tools import from_npm

_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}, "null": None}


def _with_nulls(node):
    """OpenAPI 3.0's `nullable`, as JSON Schema says it."""
    if node.get("nullable") is True:
        return {"anyOf": [{key: value for key, value in node.items() if key != "nullable"}, {"type": "null"}]}
    return node


class Schema:
    def __init__(self, package):
        text = from_npm(f"@octokit/{package}/generated/api.github.com.json").read_text()
        self.document = json.loads(text, object_hook=_with_nulls)

    def follow(self, node):
        while "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            node = self.document["components"][kind][name]
        return node

    def check(self, value, schema):
        Draft4Validator({**schema, "components": self.document["components"]}).validate(value)

    def complete(self, value, schema):
        """Adds the required fields that the fake leaves out. One that it makes up is an error."""
        schema = self.follow(schema)
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            fitting = (
                each for each in choices if not isinstance(value, dict) or "properties" in self.follow(each)
            )
            return self.complete(value, next(fitting, choices[0]))
        if parts := schema.get("allOf"):
            for part in parts:
                known = self.follow(part).get("properties", {})
                given = {key: each for key, each in (value or {}).items() if key in known}
                value = {**(value or {}), **self.complete(given, part)}
            return value
        if value is None:
            kind = schema.get("type", "object")
            value = (
                schema["enum"][0] if "enum" in schema else _BLANKS[kind if isinstance(kind, str) else kind[0]]
            )
        if isinstance(value, list):
            return [self.complete(each, schema["items"]) for each in value]
        if isinstance(value, dict) and "properties" in schema:
            fields = dict.fromkeys(schema.get("required", ())) | value
            return {
                key: self.complete(
                    each, schema["properties"].get(key, {}) if each is None else schema["properties"][key]
                )
                for key, each in fields.items()
            }
        return value


load = cache(Schema)


def conform(request, response):
    api, address = load("openapi"), urlsplit(request.path)
    templates = [
        template
        for template, methods in api.document["paths"].items()
        if request.method.lower() in methods
        and re.fullmatch(re.sub(r"\{.+?\}", "[^/]+", f"/api{template}"), address.path)
    ]
    operation = api.document["paths"][min(templates, key=lambda each: each.count("{"))][
        request.method.lower()
    ]
    parameters = {each["name"]: each for each in map(api.follow, operation.get("parameters", ()))}
    for name, value in parse_qsl(address.query):
        api.check(int(value) if value.isdecimal() else value, parameters[name]["schema"])
    if request.body:
        api.check(json.loads(request.body), operation["requestBody"]["content"]["application/json"]["schema"])
    described = api.follow(operation["responses"][str(response.status)])
    if response.status not in (200, 201):
        return response
    schema = described["content"]["application/json"]["schema"]
    body = api.complete(json.loads(response.body), schema)
    api.check(body, schema)
    return response._replace(body=json.dumps(body).encode())


def official_payload(payload):
    hooks = load("openapi-webhooks")
    kind = "issue-comment" if "comment" in payload else "issues"
    schema = {"$ref": f"#/components/schemas/webhook-{kind}-{payload['action']}"}
    whole = hooks.complete(payload, schema)
    hooks.check(whole, schema)
    return whole
