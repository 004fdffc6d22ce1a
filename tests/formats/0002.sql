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
INSERT INTO "findings" VALUES('bug','2026-12-26T16:55:07.003148+00:00','broke in lib 1.1; fixed by lib 1.3','{"scenario":"bug","verdict":"fixed","probes":4,"axes":[{"package":"lib","held":{},"ranges":[{"last_good":"1.0","first_bad":"1.1","last_bad":"1.2","first_fixed":"1.3","boundaries":[{"side":"break","before":"1.0","after":"1.1","cause":["lib"],"change":{"file":"lib/__init__.py","place":"work","diff":[" def work():","-    return 1","+    raise TypeError(\"unexpected keyword argument ''mask''\")"],"caption":"Only the bad release has the line that failed"}},{"side":"fix","before":"1.2","after":"1.3","cause":["lib"],"change":{"file":"lib/__init__.py","place":"work","diff":[" def work():","-    raise TypeError(\"unexpected keyword argument ''mask''\")","+    return 1"],"caption":"Only the bad release has the line that failed"}}]}],"cells":{"1.0":{"outcome":"pass","observation":"22ab8ab2bb3d047d3719","device":"cpu","runs":4},"1.1":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"d6fe8bc77576c12b0789","device":"cpu","runs":3,"failures":3},"1.2":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"868f3bcdea17c9d88889","device":"cpu","runs":3,"failures":3},"1.3":{"outcome":"pass","observation":"6b3980394dfe7ebf03fb","device":"cpu","runs":4}},"releases":["1.0","1.1","1.2","1.3"],"start":"1.1","verdict":"fixed"}],"headline":"broke in lib 1.1; fixed by lib 1.3","title":"bug","reporter":{"name":"reporter","description":"As reported","versions":{"lib":"1.1","python":"3.11.7"},"cell":{"outcome":"bug","error":"TypeError: unexpected keyword argument ''mask''","observation":"d6fe8bc77576c12b0789","device":"cpu","runs":1,"failures":1}},"derived_at":"2026-12-26T16:55:07.003148Z","code":"dca031ea67f0e2e9ba2f97d1e9791b77","setting":"f6ee0f2153b45f4c580a3dddc8ee52fe","script":"# /// script\n# dependencies = [\"lib==1.1\"]\n#\n# [tool.triage]\n# ///\nimport lib\nlib.work()\n","packages":["lib"],"symptom":{"exception":"TypeError","gist":"unexpected keyword argument ''mask''"},"frames":["lib/__init__.py:work"],"latest":{"name":"latest","description":"The newest releases","versions":{"lib":"1.3","python":"3.11.7"},"cell":{"outcome":"pass","observation":"6b3980394dfe7ebf03fb","device":"cpu","runs":4}},"options":[{"changes":{"lib":"1.3"},"workaround":null,"outcome":"pass","command":"pip install lib==1.3","description":"Upgrade lib to 1.3","observation":"6b3980394dfe7ebf03fb"},{"changes":{"lib":"1.0"},"workaround":null,"outcome":"pass","command":"pip install lib==1.0","description":"Downgrade lib to 1.0","observation":"22ab8ab2bb3d047d3719"}],"id":"bug","location":"11ff5ef4c0fc3ef5a2089f6ca3c916d6","repeats":10}',1);
INSERT INTO "findings" VALUES('warning','2026-12-26T16:55:10.092932+00:00','the warning came in big 1.1; still so as of big 1.1','{"scenario":"warning","verdict":"regression","probes":2,"axes":[{"package":"big","held":{},"ranges":[{"last_good":"1.0","first_bad":"1.1","last_bad":"1.1","first_fixed":null,"boundaries":[{"side":"break","before":"1.0","after":"1.1","cause":["big"]}]}],"cells":{"1.0":{"outcome":"pass","observation":"58bdfc1b8cd24917ae45","device":"cpu","runs":4},"1.1":{"outcome":"bug","error":"UserWarning: low on jars","observation":"85c52cd1a81311a8281a","device":"cpu","runs":3,"failures":3}},"releases":["1.0","1.1"],"start":"1.1","verdict":"regression"}],"headline":"the warning came in big 1.1; still so as of big 1.1","title":"warning","reporter":{"name":"reporter","description":"As reported","versions":{"big":"1.1","python":"3.11.7"},"cell":{"outcome":"bug","error":"UserWarning: low on jars","observation":"85c52cd1a81311a8281a","device":"cpu","runs":1,"failures":1}},"derived_at":"2026-12-26T16:55:10.092932Z","code":"f49d25bb06066ae1f92df0db77e44da6","setting":"f5606c93cde193db4d726a29bfa968a3","script":"# /// script\n# dependencies = [\"big==1.1\"]\n#\n# [tool.triage]\n# symptom = { kind = \"warning\" }\n# ///\nimport big\nbig.work()\n","packages":["big"],"symptom":{"category":"UserWarning","gist":"low on jars"},"frames":["big/__init__.py:work"],"latest":{"name":"latest","description":"The newest releases","versions":{"big":"1.1","python":"3.11.7"},"cell":{"outcome":"bug","error":"UserWarning: low on jars","observation":"85c52cd1a81311a8281a","device":"cpu","runs":3,"failures":3}},"options":[{"changes":{"big":"1.0"},"workaround":null,"outcome":"pass","command":"pip install big==1.0","description":"Downgrade big to 1.0","observation":"58bdfc1b8cd24917ae45"}],"id":"warning","location":"db3db00699846d738c6fb5b9ee3e8cd8","repeats":5,"kind":"warning"}',1);
INSERT INTO "findings" VALUES('memory','2026-12-26T16:55:11.957925+00:00','5.8× more memory in big 1.1; not fixed as of big 1.1','{"scenario":"memory","verdict":"regression","probes":2,"axes":[{"package":"big","held":{},"ranges":[{"last_good":"1.0","first_bad":"1.1","last_bad":"1.1","first_fixed":null,"boundaries":[{"side":"break","before":"1.0","after":"1.1","cause":["big"],"confidence":0.99}]}],"cells":{"1.0":{"outcome":"pass","observation":"224839a3bff0eaa36474","device":"cpu","runs":3,"measure":{"value":10.5,"unit":"MB","runs":3}},"1.1":{"outcome":"bug","error":"takes 61 MB of memory","observation":"c6053575279ffd310a82","device":"cpu","runs":3,"failures":3,"measure":{"value":60.6,"unit":"MB","runs":3}}},"releases":["1.0","1.1"],"start":"1.1","verdict":"regression","jumps":[{"before":"1.0","after":"1.1","factor":5.77,"confidence":0.99}]}],"headline":"5.8× more memory in big 1.1; not fixed as of big 1.1","title":"memory","reporter":{"name":"reporter","description":"As reported","versions":{"big":"1.1","python":"3.11.7"},"cell":{"outcome":"bug","error":"takes 61 MB of memory","observation":"c6053575279ffd310a82","device":"cpu","runs":3,"failures":3,"measure":{"value":60.6,"unit":"MB","runs":3}}},"derived_at":"2026-12-26T16:55:11.957925Z","code":"332baecd5af58354cefbf7def743d952","setting":"2f903db4c46b9dd0e6ca5d2c637d192c","script":"# /// script\n# dependencies = [\"big==1.1\"]\n#\n# [tool.triage]\n# symptom = { kind = \"memory\" }\n# ///\nimport big\nbig.work()\n","packages":["big"],"symptom":{"part":"work","gauge":"memory","factor":1.5},"latest":{"name":"latest","description":"The newest releases","versions":{"big":"1.1","python":"3.11.7"},"cell":{"outcome":"bug","error":"takes 61 MB of memory","observation":"c6053575279ffd310a82","device":"cpu","runs":3,"failures":3,"measure":{"value":60.6,"unit":"MB","runs":3}}},"options":[{"changes":{"big":"1.0"},"workaround":null,"outcome":"pass","command":"pip install big==1.0","description":"Downgrade big to 1.0","observation":"224839a3bff0eaa36474"}],"id":"memory","location":"c5e19e031852edeafaa931bef285e4bc","repeats":4,"kind":"memory"}',1);
CREATE TABLE locks (
	digest TEXT NOT NULL, 
	python TEXT NOT NULL, 
	packages JSON NOT NULL, 
	local_builds JSON NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "locks" VALUES('16abd48d61d4ffcbcc3394df89735d1d','3.11.7','{"lib": "1.1"}','{}');
INSERT INTO "locks" VALUES('87b3b75ddc6935626227963176b4a3bc','3.11.7','{"lib": "1.0"}','{}');
INSERT INTO "locks" VALUES('dd38e606893b624640d19c434d0c6968','3.11.7','{"lib": "1.3"}','{}');
INSERT INTO "locks" VALUES('ce3b82382baafe6df92414ecfa787058','3.11.7','{"lib": "1.2"}','{}');
INSERT INTO "locks" VALUES('590a9d7105fc45d34c17d3c5f3f44c26','3.11.7','{"big": "1.1"}','{}');
INSERT INTO "locks" VALUES('0868b5252e6a0a4ba931ea988bbfbb22','3.11.7','{"big": "1.0"}','{}');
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
INSERT INTO "observations" VALUES(1,'d6fe8bc77576c12b0789','bug','dca031ea67f0e2e9ba2f97d1e9791b77','16abd48d61d4ffcbcc3394df89735d1d','linux-x86_64','cpu','','2026-12-26 16:55:04.578398',0.077,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(2,'22ab8ab2bb3d047d3719','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 16:55:05.161805',0.106,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(3,'6b3980394dfe7ebf03fb','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 16:55:05.186266',0.121,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(4,'868f3bcdea17c9d88889','bug','dca031ea67f0e2e9ba2f97d1e9791b77','ce3b82382baafe6df92414ecfa787058','linux-x86_64','cpu','','2026-12-26 16:55:05.613177',0.08,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(5,'78672918c2ccd6d7324b','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 16:55:05.839679',0.11,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(6,'599f2ecacbfe57308c58','bug','dca031ea67f0e2e9ba2f97d1e9791b77','ce3b82382baafe6df92414ecfa787058','linux-x86_64','cpu','','2026-12-26 16:55:05.987752',0.149,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(7,'d09b043a448039fd0faf','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 16:55:06.166969',0.185,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(8,'c4af9818835b1022f3f3','bug','dca031ea67f0e2e9ba2f97d1e9791b77','16abd48d61d4ffcbcc3394df89735d1d','linux-x86_64','cpu','','2026-12-26 16:55:06.240717',0.104,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(9,'4848d5a2bc0a89a6bd60','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 16:55:06.292710',0.112,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(10,'a58a5517365914f7c6bc','bug','dca031ea67f0e2e9ba2f97d1e9791b77','ce3b82382baafe6df92414ecfa787058','linux-x86_64','cpu','','2026-12-26 16:55:06.513668',0.163,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(11,'c9c21010447b8a31d1a1','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 16:55:06.608550',0.197,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(12,'6e2e871ba19f2b9f43bd','bug','dca031ea67f0e2e9ba2f97d1e9791b77','16abd48d61d4ffcbcc3394df89735d1d','linux-x86_64','cpu','','2026-12-26 16:55:06.736883',0.208,120.0,1,1,0,'[{"exception": "TypeError", "message": "unexpected keyword argument ''mask''", "relation": "final", "ancestry": ["builtins.TypeError", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "lib.work()"}, {"file": "lib/__init__.py", "line": 2, "function": "work", "source": "raise TypeError(\"unexpected keyword argument ''mask''\")"}], "errno": null, "test": null}]','Traceback (most recent call last):
  File "bug.py", line 7, in <module>
    lib.work()
  File "lib/__init__.py", line 2, in work
    raise TypeError("unexpected keyword argument ''mask''")
TypeError: unexpected keyword argument ''mask''
','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(13,'e2a11c914bdfa4984bae','bug','dca031ea67f0e2e9ba2f97d1e9791b77','87b3b75ddc6935626227963176b4a3bc','linux-x86_64','cpu','','2026-12-26 16:55:06.774462',0.143,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(14,'adf567bc3b9df5a1462d','bug','dca031ea67f0e2e9ba2f97d1e9791b77','dd38e606893b624640d19c434d0c6968','linux-x86_64','cpu','','2026-12-26 16:55:06.871413',0.125,120.0,0,1,0,'[]','','','[]','{"lib": ["lib"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(15,'85c52cd1a81311a8281a','warning','f49d25bb06066ae1f92df0db77e44da6','590a9d7105fc45d34c17d3c5f3f44c26','linux-x86_64','cpu','','2026-12-26 16:55:08.828339',0.165,120.0,0,1,0,'[]','big/__init__.py:2: UserWarning: low on jars
  __import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6
','','[]','{"big": ["big"]}','[]','','{}','{"warnings": [{"exception": "UserWarning", "message": "low on jars", "ancestry": ["builtins.UserWarning", "builtins.Warning", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "big.work()"}, {"file": "big/__init__.py", "line": 2, "function": "work", "source": "__import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6"}]}]}');
INSERT INTO "observations" VALUES(16,'58bdfc1b8cd24917ae45','warning','f49d25bb06066ae1f92df0db77e44da6','0868b5252e6a0a4ba931ea988bbfbb22','linux-x86_64','cpu','','2026-12-26 16:55:09.325499',0.123,120.0,0,1,0,'[]','','','[]','{"big": ["big"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(17,'b666c380c99fec28cbb0','warning','f49d25bb06066ae1f92df0db77e44da6','0868b5252e6a0a4ba931ea988bbfbb22','linux-x86_64','cpu','','2026-12-26 16:55:09.577282',0.121,120.0,0,1,0,'[]','','','[]','{"big": ["big"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(18,'777f099da1d5f013fc1f','warning','f49d25bb06066ae1f92df0db77e44da6','0868b5252e6a0a4ba931ea988bbfbb22','linux-x86_64','cpu','','2026-12-26 16:55:09.710796',0.11,120.0,0,1,0,'[]','','','[]','{"big": ["big"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(19,'229154ed1528deb115dd','warning','f49d25bb06066ae1f92df0db77e44da6','0868b5252e6a0a4ba931ea988bbfbb22','linux-x86_64','cpu','','2026-12-26 16:55:09.823617',0.097,120.0,0,1,0,'[]','','','[]','{"big": ["big"]}','[]','','{}','{}');
INSERT INTO "observations" VALUES(20,'8e2fb05887a0a72fe963','warning','f49d25bb06066ae1f92df0db77e44da6','590a9d7105fc45d34c17d3c5f3f44c26','linux-x86_64','cpu','','2026-12-26 16:55:09.828991',0.22,120.0,0,1,0,'[]','big/__init__.py:2: UserWarning: low on jars
  __import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6
','','[]','{"big": ["big"]}','[]','','{}','{"warnings": [{"exception": "UserWarning", "message": "low on jars", "ancestry": ["builtins.UserWarning", "builtins.Warning", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "big.work()"}, {"file": "big/__init__.py", "line": 2, "function": "work", "source": "__import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6"}]}]}');
INSERT INTO "observations" VALUES(21,'77d1e325c61aa782b636','warning','f49d25bb06066ae1f92df0db77e44da6','590a9d7105fc45d34c17d3c5f3f44c26','linux-x86_64','cpu','','2026-12-26 16:55:09.999467',0.154,120.0,0,1,0,'[]','big/__init__.py:2: UserWarning: low on jars
  __import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6
','','[]','{"big": ["big"]}','[]','','{}','{"warnings": [{"exception": "UserWarning", "message": "low on jars", "ancestry": ["builtins.UserWarning", "builtins.Warning", "builtins.Exception", "builtins.BaseException"], "frames": [{"file": "<script>", "line": 2, "function": "<module>", "source": "big.work()"}, {"file": "big/__init__.py", "line": 2, "function": "work", "source": "__import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6"}]}]}');
INSERT INTO "observations" VALUES(22,'c6053575279ffd310a82','memory','332baecd5af58354cefbf7def743d952','590a9d7105fc45d34c17d3c5f3f44c26','linux-x86_64','cpu','','2026-12-26 16:55:11.238533',0.117,120.0,0,1,0,'[]','big/__init__.py:2: UserWarning: low on jars
  __import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6
','','[]','{"big": ["big"]}','[]','','{}','{"work": {"cpu": 0.04529495600000002, "elapsed": 0.04639310899983684, "memory": 60.60032}, "imports": {"cpu": 0.014047221999999977, "elapsed": 0.014046710999991774, "memory": 10.850304}}');
INSERT INTO "observations" VALUES(23,'23e54d004cabe7894719','memory','332baecd5af58354cefbf7def743d952','590a9d7105fc45d34c17d3c5f3f44c26','linux-x86_64','cpu','','2026-12-26 16:55:11.387141',0.128,120.0,0,1,0,'[]','big/__init__.py:2: UserWarning: low on jars
  __import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6
','','[]','{"big": ["big"]}','[]','','{}','{"work": {"cpu": 0.046988333999999986, "elapsed": 0.04726420099950701, "memory": 60.563456}, "imports": {"cpu": 0.013293994000000007, "elapsed": 0.013294020999637723, "memory": 10.846207999999997}}');
INSERT INTO "observations" VALUES(24,'224839a3bff0eaa36474','memory','332baecd5af58354cefbf7def743d952','0868b5252e6a0a4ba931ea988bbfbb22','linux-x86_64','cpu','','2026-12-26 16:55:11.496350',0.08,120.0,0,1,0,'[]','','','[]','{"big": ["big"]}','[]','','{}','{"work": {"cpu": 0.0025021830000000085, "elapsed": 0.002797086000100535, "memory": 10.579968}, "imports": {"cpu": 0.010967888999999995, "elapsed": 0.010967909000100917, "memory": 10.842112}}');
INSERT INTO "observations" VALUES(25,'2c2d0cfa6a3ba2649ada','memory','332baecd5af58354cefbf7def743d952','0868b5252e6a0a4ba931ea988bbfbb22','linux-x86_64','cpu','','2026-12-26 16:55:11.603221',0.086,120.0,0,1,0,'[]','','','[]','{"big": ["big"]}','[]','','{}','{"work": {"cpu": 0.0024526799999999988, "elapsed": 0.0027537750011106255, "memory": 10.493952}, "imports": {"cpu": 0.010942243, "elapsed": 0.010941700999410386, "memory": 10.715136}}');
INSERT INTO "observations" VALUES(26,'3e8d9b1dafc0b01035e0','memory','332baecd5af58354cefbf7def743d952','0868b5252e6a0a4ba931ea988bbfbb22','linux-x86_64','cpu','','2026-12-26 16:55:11.732386',0.11,120.0,0,1,0,'[]','','','[]','{"big": ["big"]}','[]','','{}','{"work": {"cpu": 0.003747654000000003, "elapsed": 0.004073324000273715, "memory": 10.489856}, "imports": {"cpu": 0.015766140999999997, "elapsed": 0.015765549000207102, "memory": 10.842112}}');
INSERT INTO "observations" VALUES(27,'e2aef4ee11bd7192d176','memory','332baecd5af58354cefbf7def743d952','590a9d7105fc45d34c17d3c5f3f44c26','linux-x86_64','cpu','','2026-12-26 16:55:11.921340',0.167,120.0,0,1,0,'[]','big/__init__.py:2: UserWarning: low on jars
  __import__(''warnings'').warn(''low on jars''); return b''x'' * 50 * 10**6
','','[]','{"big": ["big"]}','[]','','{}','{"work": {"cpu": 0.058392137, "elapsed": 0.05876028500006214, "memory": 60.5184}, "imports": {"cpu": 0.018581653, "elapsed": 0.01858042799995019, "memory": 10.846208000000003}}');
CREATE TABLE threads (
	repository TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	memory JSON NOT NULL, 
	PRIMARY KEY (repository, number)
);
CREATE INDEX observations_by_key ON observations (code, lock);
CREATE INDEX events_by_state ON events (state, kind, due_at);
COMMIT;
