PRAGMA application_id = 1987342953;
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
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
INSERT INTO "findings" VALUES('bug','2026-12-25T13:42:08.379497+00:00','broke in lib 1.1; fixed by lib 1.3','{"scenario":"bug","verdict":"fixed","probes":5,"axes":[{"package":"lib","held":{},"ranges":[{"last_good":"1.0","first_bad":"1.1","last_bad":"1.2","first_fixed":"1.3","boundaries":[{"side":"break","before":"1.0","after":"1.1","cause":["lib"],"change":{"file":"lib/__init__.py","place":"work","diff":[" def work():","-    return 1","+    raise TypeError(\"unexpected keyword argument ''mask''\")"]}},{"side":"fix","before":"1.2","after":"1.3","cause":["lib"],"change":{"file":"lib/__init__.py","place":"work","diff":[" def work():","-    raise TypeError(\"unexpected keyword argument ''mask''\")","+    return 1"]}}]}],"cells":{"1.0":{"outcome":"pass","observation":"6d15e52e4f8a5468617b","device":"cpu","runs":1},"1.1":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"f0ac075984a67dd9d5a2","device":"cpu","runs":1,"failures":1},"1.2":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"d53b6598e901cda86b60","device":"cpu","runs":1,"failures":1},"1.3":{"outcome":"pass","observation":"05db28e9c60e9f966c8b","device":"cpu","runs":1},"1.4":{"outcome":"pass","observation":"11ff0f9ff2c40761602f","device":"cpu","runs":1}},"releases":["1.0","1.1","1.2","1.3","1.4"],"start":"1.1","verdict":"fixed"}],"headline":"broke in lib 1.1; fixed by lib 1.3","title":"bug","reporter":{"name":"reporter","description":"As reported","versions":{"lib":"1.1","python":"3.11.7"},"cell":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"f0ac075984a67dd9d5a2","device":"cpu","runs":1,"failures":1}},"derived_at":"2026-12-25T13:42:08.379497Z","code":"dca031ea67f0e2e9ba2f97d1e9791b77","setting":"f6ee0f2153b45f4c580a3dddc8ee52fe","script":"# /// script\n# dependencies = [\"lib==1.1\"]\n#\n# [tool.triage]\n# ///\nimport lib\nlib.work()\n","packages":["lib"],"symptom":{"exception":"TypeError","gist":"unexpected keyword argument ''mask''"},"frames":["lib/__init__.py:work"],"latest":{"name":"latest","description":"The newest releases","versions":{"lib":"1.4","python":"3.11.7"},"cell":{"outcome":"pass","observation":"11ff0f9ff2c40761602f","device":"cpu","runs":1}},"options":[{"changes":{"lib":"1.3"},"workaround":null,"outcome":"pass","command":"pip install lib==1.3","description":"Upgrade lib to 1.3","observation":"05db28e9c60e9f966c8b"},{"changes":{"lib":"1.0"},"workaround":null,"outcome":"pass","command":"pip install lib==1.0","description":"Downgrade lib to 1.0","observation":"6d15e52e4f8a5468617b"}],"advised":true}',1);
CREATE TABLE locks (
	digest TEXT NOT NULL, 
	python TEXT NOT NULL, 
	packages JSON NOT NULL, 
	local_builds JSON NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "locks" VALUES('dd38e606893b624640d19c434d0c6968','3.11.7','{"lib": "1.3"}','{}');
INSERT INTO "locks" VALUES('4e82d9588b38d5f578645e2809d3b721','3.11.7','{"lib": "1.4"}','{}');
INSERT INTO "locks" VALUES('87b3b75ddc6935626227963176b4a3bc','3.11.7','{"lib": "1.0"}','{}');
INSERT INTO "locks" VALUES('ce3b82382baafe6df92414ecfa787058','3.11.7','{"lib": "1.2"}','{}');
INSERT INTO "locks" VALUES('16abd48d61d4ffcbcc3394df89735d1d','3.11.7','{"lib": "1.1"}','{}');
INSERT INTO "locks" VALUES('91783451894276302bb45f3840fca4fc','3.11.7','{"addon": "2.0", "base": "1.1"}','{}');
INSERT INTO "locks" VALUES('ff5e68308247b26a512cf2cfaaf4ccef','3.11.7','{"addon": "1.0", "base": "1.1"}','{}');
INSERT INTO "locks" VALUES('4915aa1704c6aa531af519da0575f042','3.11.7','{"addon": "1.0", "base": "1.0"}','{}');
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
	executed JSON NOT NULL, imported JSON DEFAULT '{}' NOT NULL, passed JSON DEFAULT '[]' NOT NULL, cut_short TEXT DEFAULT '' NOT NULL, inputs JSON DEFAULT '{}' NOT NULL, readings JSON DEFAULT '{}' NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (id), 
	FOREIGN KEY(lock) REFERENCES locks (digest)
);
INSERT INTO "observations" VALUES(1,'05db28e9c60e9f966c8b','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-25 13:42:07.944154',0.147,120.0,0,1,0,'[]','','','[]','{}','[]','','{}','{}');
INSERT INTO "observations" VALUES(2,'11ff0f9ff2c40761602f','bug','dca031ea67f0e2e9ba2f97d1e9791b77','4e82d9588b38d5f578645e2809d3b721','linux-x86_64','cpu','','2026-12-25 13:42:07.353444',0.062,120.0,0,1,0,'[]','','','[]','{}','[]','','{}','{}');
INSERT INTO "observations" VALUES(3,'6d15e52e4f8a5468617b','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-25 13:42:07.285250',0.091,120.0,0,1,0,'[]','','','[]','{}','[]','','{}','{}');
INSERT INTO "observations" VALUES(4,'d53b6598e901cda86b60','bug','dca031ea67f0e2e9ba2f97d1e9791b77','ce3b82382baafe6df92414ecfa787058','linux-x86_64','cpu','','2026-12-25 13:42:08.160990',0.207,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "<venv>/lib/python3.11/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{}','[]','','{}','{}');
INSERT INTO "observations" VALUES(5,'f0ac075984a67dd9d5a2','bug','dca031ea67f0e2e9ba2f97d1e9791b77','16abd48d61d4ffcbcc3394df89735d1d','linux-x86_64','cpu','','2026-12-25 13:42:06.712758',0.109,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "<venv>/lib/python3.11/site-packages/lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{}','[]','','{}','{}');
INSERT INTO "observations" VALUES(6,'06449297b16d286e935b','smoke','0b898bc44081cd4118f20d9111f800f4','91783451894276302bb45f3840fca4fc','linux-x86_64','cpu','','2026-12-29 14:09:44.211782',0.258,120.0,0,1,0,'[]','','','[]','{"addon": ["addon"], "base": ["base"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(7,'77aae68ce34782ddac12','smoke','0b898bc44081cd4118f20d9111f800f4','ff5e68308247b26a512cf2cfaaf4ccef','linux-x86_64','cpu','','2026-12-29 14:09:44.856964',0.325,120.0,0,1,0,'[]','','','[]','{"addon": ["addon"], "base": ["base"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(8,'2099fcae262688c16ad8','smoke','0b898bc44081cd4118f20d9111f800f4','4915aa1704c6aa531af519da0575f042','linux-x86_64','cpu','','2026-12-29 14:09:45.224747',0.306,120.0,0,1,0,'[]','','','[]','{"addon": ["addon"], "base": ["base"]}','[]','','{}','{}');
CREATE TABLE pair_tables (
	scenario TEXT NOT NULL, 
	packages TEXT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (scenario, packages)
);
INSERT INTO "pair_tables" VALUES('smoke','addon base','{
"format": 1,
"name": "smoke",
"title": "smoke",
"packages": ["base", "addon"],
"ranges": ["", ""],
"minors": false,
"rows": ["1.0", "1.1"],
"columns": ["1.0", "2.0"],
"marks": [
"P-",
"PP"
],
"runs": [
{"versions": ["1.0", "1.0"], "works": true, "day": "2026-12-29", "python": "3.11.7", "as_of": "2021-02-01T00:00:00Z", "lock": "addon==1.0 base==1.0"},
{"versions": ["1.1", "1.0"], "works": true, "day": "2026-12-29", "python": "3.11.7", "as_of": "2021-02-01T00:00:00Z", "lock": "addon==1.0 base==1.1"},
{"versions": ["1.1", "2.0"], "works": true, "day": "2026-12-29", "python": "3.11.7", "as_of": "2021-02-11T00:00:00Z", "lock": "addon==2.0 base==1.1"}
],
"setting": "00c2643d8ce243abe76abd3def006ab8",
"device": "cpu",
"platform": "linux-x86_64",
"requirements": ["base", "addon"],
"script": "# /// script\n# dependencies = [\"base\", \"addon\"]\n#\n# [tool.triage]\n# ///\nimport addon, base\n",
"conflicts": {
"1.0 2.0": "does not resolve: addon>=2.0 depends on base>=1.1 and you require base==1.0"
}
}
');
CREATE TABLE stack_sets (
	asked TEXT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (asked)
);
INSERT INTO "stack_sets" VALUES('lib==1.0 3.11','{"asked": "lib==1.0", "python": "3.11.7", "packages": {"lib": "1.0", "addon": "2.0"}, "ran": ["smoke"], "lock": "addon==2.0 lib==1.0", "pins": ["lib==1.0", "addon==2.0"], "as_of": "2026-12-31T00:00:00Z", "day": "2026-12-31", "device": "cpu", "platform": "linux-x86_64", "held": [{"package": "addon", "version": "2.0", "first_bad": "2.1", "error": "TypeError: too new", "tests": ["smoke"]}], "left_out": {"other": "no release of it works with lib 1.0"}, "format": 1}');
CREATE TABLE threads (
	repository TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	memory JSON NOT NULL, 
	PRIMARY KEY (repository, number)
);
CREATE INDEX observations_by_key ON observations (code, lock);
CREATE INDEX events_by_state ON events (state, kind, due_at);
COMMIT;
