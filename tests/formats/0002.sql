PRAGMA application_id = 1987342953;
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE events (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	repository TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	details JSON NOT NULL, 
	state TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	received_at FLOAT NOT NULL, 
	due_at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE findings (
	scenario TEXT NOT NULL, 
	derived_at TEXT NOT NULL, 
	headline TEXT NOT NULL, 
	document TEXT NOT NULL, saved BOOLEAN DEFAULT '1' NOT NULL, 
	PRIMARY KEY (scenario, derived_at)
);
INSERT INTO "findings" VALUES('bug','2026-12-26T12:37:52.962271+00:00','broke in lib 1.1; fixed by lib 1.3','{"scenario":"bug","verdict":"fixed","probes":4,"axes":[{"package":"lib","held":{},"ranges":[{"last_good":"1.0","first_bad":"1.1","last_bad":"1.2","first_fixed":"1.3","boundaries":[{"side":"break","before":"1.0","after":"1.1","cause":["lib"],"change":{"file":"lib/__init__.py","place":"work","diff":[" def work():","-    return 1","+    raise TypeError(\"unexpected keyword argument ''mask''\")"],"caption":"Only the bad release has the line that failed"}},{"side":"fix","before":"1.2","after":"1.3","cause":["lib"],"change":{"file":"lib/__init__.py","place":"work","diff":[" def work():","-    raise TypeError(\"unexpected keyword argument ''mask''\")","+    return 1"],"caption":"Only the bad release has the line that failed"}}]}],"cells":{"1.0":{"outcome":"pass","observation":"a835d2e98e04915bce78","device":"cpu","runs":4},"1.1":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"704616680bf93bac5c9c","device":"cpu","runs":3,"failures":3},"1.2":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"b64e04a87afea0da4a59","device":"cpu","runs":3,"failures":3},"1.3":{"outcome":"pass","observation":"03c6f74938acff017491","device":"cpu","runs":4}},"releases":["1.0","1.1","1.2","1.3"],"start":"1.1","verdict":"fixed"}],"headline":"broke in lib 1.1; fixed by lib 1.3","title":"bug","reporter":{"name":"reporter","description":"As reported","versions":{"lib":"1.1","python":"3.11.7"},"cell":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"704616680bf93bac5c9c","device":"cpu","runs":1,"failures":1}},"derived_at":"2026-12-26T12:37:52.962271Z","code":"dca031ea67f0e2e9ba2f97d1e9791b77","setting":"f6ee0f2153b45f4c580a3dddc8ee52fe","script":"# /// script\n# dependencies = [\"lib==1.1\"]\n#\n# [tool.triage]\n# ///\nimport lib\nlib.work()\n","packages":["lib"],"symptom":{"exception":"TypeError","gist":"unexpected keyword argument ''mask''"},"frames":["lib/__init__.py:work"],"latest":{"name":"latest","description":"The newest releases","versions":{"lib":"1.3","python":"3.11.7"},"cell":{"outcome":"pass","observation":"03c6f74938acff017491","device":"cpu","runs":4}},"options":[{"changes":{"lib":"1.3"},"workaround":null,"outcome":"pass","command":"pip install lib==1.3","description":"Upgrade lib to 1.3","observation":"03c6f74938acff017491"},{"changes":{"lib":"1.0"},"workaround":null,"outcome":"pass","command":"pip install lib==1.0","description":"Downgrade lib to 1.0","observation":"a835d2e98e04915bce78"}],"id":"bug","location":"e232aa476fb798c2a21590292321f82a","repeats":10}',1);
CREATE TABLE locks (
	digest TEXT NOT NULL, 
	python TEXT NOT NULL, 
	packages JSON NOT NULL, 
	local_builds JSON NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "locks" VALUES('16abd48d61d4ffcbcc3394df89735d1d','3.11.7','{"lib": "1.1"}','{}');
INSERT INTO "locks" VALUES('dd38e606893b624640d19c434d0c6968','3.11.7','{"lib": "1.3"}','{}');
INSERT INTO "locks" VALUES('87b3b75ddc6935626227963176b4a3bc','3.11.7','{"lib": "1.0"}','{}');
INSERT INTO "locks" VALUES('ce3b82382baafe6df92414ecfa787058','3.11.7','{"lib": "1.2"}','{}');
CREATE TABLE observations (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	scenario TEXT NOT NULL, 
	code TEXT NOT NULL, 
	lock TEXT NOT NULL, 
	platform TEXT NOT NULL, 
	device TEXT NOT NULL, 
	workaround TEXT NOT NULL, 
	observed_at DATETIME NOT NULL, 
	seconds FLOAT NOT NULL, 
	time_limit FLOAT NOT NULL, 
	exit_status INTEGER, 
	started BOOLEAN NOT NULL, 
	reached_kernel BOOLEAN NOT NULL, 
	errors JSON NOT NULL, 
	log TEXT NOT NULL, 
	hardware TEXT NOT NULL, 
	executed JSON NOT NULL, imported JSON DEFAULT '{}' NOT NULL, passed JSON DEFAULT '[]' NOT NULL, cut_short TEXT DEFAULT '' NOT NULL, inputs JSON DEFAULT '{}' NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (id), 
	FOREIGN KEY(lock) REFERENCES locks (digest)
);
INSERT INTO "observations" VALUES(1,'704616680bf93bac5c9c','bug','dca031ea67f0e2e9ba2f97d1e9791b77','16abd48d61d4ffcbcc3394df89735d1d','linux-x86_64','cpu','','2026-12-26 12:37:49.977947',0.157,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "/work/./bug.py", line 7, in <module>
    lib.work()
  File "/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(2,'03c6f74938acff017491','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 12:37:50.697991',0.158,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(3,'a835d2e98e04915bce78','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 12:37:50.985848',0.192,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(4,'b64e04a87afea0da4a59','bug','dca031ea67f0e2e9ba2f97d1e9791b77','ce3b82382baafe6df92414ecfa787058','linux-x86_64','cpu','','2026-12-26 12:37:51.351528',0.104,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "/work/./bug.py", line 7, in <module>
    lib.work()
  File "/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(5,'8a6c0538c67125e0d432','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 12:37:51.571272',0.18,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(6,'b4b87e12d3ddd71cf0d3','bug','dca031ea67f0e2e9ba2f97d1e9791b77','16abd48d61d4ffcbcc3394df89735d1d','linux-x86_64','cpu','','2026-12-26 12:37:51.827323',0.228,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "/work/./bug.py", line 7, in <module>
    lib.work()
  File "/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(7,'960577553840698f57eb','bug','dca031ea67f0e2e9ba2f97d1e9791b77','ce3b82382baafe6df92414ecfa787058','linux-x86_64','cpu','','2026-12-26 12:37:51.932204',0.143,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "/work/./bug.py", line 7, in <module>
    lib.work()
  File "/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(8,'4a0228fd44ec3d00bc7f','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 12:37:52.020572',0.156,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(9,'868300092f7a6e8bfa41','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 12:37:52.329939',0.261,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(10,'1cda42a68089ef565aff','bug','dca031ea67f0e2e9ba2f97d1e9791b77','16abd48d61d4ffcbcc3394df89735d1d','linux-x86_64','cpu','','2026-12-26 12:37:52.388121',0.237,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "/work/./bug.py", line 7, in <module>
    lib.work()
  File "/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(11,'4390907b894f83d9e215','bug','dca031ea67f0e2e9ba2f97d1e9791b77','ce3b82382baafe6df92414ecfa787058','linux-x86_64','cpu','','2026-12-26 12:37:52.572261',0.211,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "/work/./bug.py", line 7, in <module>
    lib.work()
  File "/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(12,'9d429e69c919f3d7a9ee','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 12:37:52.713090',0.119,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(13,'ce1c7a011c3e1bc0ad96','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 12:37:52.789288',0.124,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
INSERT INTO "observations" VALUES(14,'eac3436ac5b57a6d1001','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 12:37:52.838457',0.101,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}');
CREATE TABLE threads (
	repository TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	memory JSON NOT NULL, 
	PRIMARY KEY (repository, number)
);
CREATE INDEX observations_by_key ON observations (code, lock);
CREATE INDEX events_by_state ON events (state, kind, due_at);
COMMIT;
