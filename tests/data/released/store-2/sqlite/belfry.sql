BEGIN TRANSACTION;
CREATE TABLE acknowledgements (job_id INTEGER NOT NULL, at_ms INTEGER NOT NULL, actor TEXT, reason TEXT, kinds INTEGER NOT NULL, success_ms INTEGER NOT NULL, PRIMARY KEY (job_id));
CREATE TABLE alerts (channel TEXT, job_id INTEGER NOT NULL, job TEXT, since_ms INTEGER NOT NULL, told_ms INTEGER NOT NULL, remind_ms INTEGER NOT NULL, recovered_ms INTEGER NOT NULL, told_levels INTEGER NOT NULL, episodes INTEGER NOT NULL, app_id INTEGER NOT NULL, kind INTEGER NOT NULL, reason INTEGER NOT NULL, run_id INTEGER NOT NULL, due_ms INTEGER NOT NULL, noticed_ms INTEGER NOT NULL, PRIMARY KEY (channel, job_id));
CREATE TABLE audit (id INTEGER PRIMARY KEY AUTOINCREMENT, at_ms INTEGER NOT NULL, actor TEXT, action TEXT, kind TEXT, name TEXT, app TEXT, fields TEXT);
INSERT INTO "audit" VALUES(1,1798768482909,'node:start','create','user','admin',NULL,'[{"field":"roles","before":null,"after":{"*":"admin"}}]');
INSERT INTO "audit" VALUES(2,1798768482993,'token:BELFRY_ADMIN_TOKEN','create','app','shop','shop','[{"field":"name","before":null,"after":"shop"},{"field":"auth","before":null,"after":"token"},{"field":"token","before":null,"after":"********","secret":true},{"field":"lost_after","before":null,"after":"1d"}]');
INSERT INTO "audit" VALUES(3,1798768483000,'token:BELFRY_ADMIN_TOKEN','create','secret','shop/KEY','shop',NULL);
INSERT INTO "audit" VALUES(4,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','channel','hook',NULL,'[{"field":"name","before":null,"after":"hook"},{"field":"type","before":null,"after":"webhook"},{"field":"url","before":null,"after":"********","secret":true}]');
INSERT INTO "audit" VALUES(5,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','calendar','work',NULL,'[{"field":"name","before":null,"after":"work"},{"field":"weekdays","before":null,"after":["mon","tue"]},{"field":"exclude","before":null,"after":["2099-01-01"]}]');
INSERT INTO "audit" VALUES(6,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/expire','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"expire"},{"field":"hook.secret","before":null,"after":"********","secret":true},{"field":"hook.verify","before":null,"after":"bearer"},{"field":"zone","before":null,"after":"UTC"},{"field":"handler","before":null,"after":"succeed"},{"field":"params","before":null,"after":"{{inputs.order}} {{secret.KEY}}"},{"field":"inputs.order","before":null,"after":""}]');
INSERT INTO "audit" VALUES(7,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/serve','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"serve"},{"field":"resident","before":null,"after":true},{"field":"zone","before":null,"after":"UTC"},{"field":"paused","before":null,"after":true},{"field":"image","before":null,"after":"registry.example.com/shop:1"}]');
INSERT INTO "audit" VALUES(8,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/close','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"close"},{"field":"cron","before":null,"after":"0 0 2 * * ? 2099"},{"field":"zone","before":null,"after":"Asia/Shanghai"},{"field":"calendar","before":null,"after":"work"},{"field":"handler","before":null,"after":"succeed"},{"field":"params","before":null,"after":"账单"},{"field":"shards.count","before":null,"after":2},{"field":"shards.params","before":null,"after":["north","south"]}]');
INSERT INTO "audit" VALUES(9,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/backup','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"backup"},{"field":"tags","before":null,"after":["nightly"]},{"field":"zone","before":null,"after":"UTC"},{"field":"paused","before":null,"after":true},{"field":"script.language","before":null,"after":"shell"},{"field":"script.source","before":null,"after":"echo ''it''"},{"field":"env.API_KEY","before":null,"after":"********","secret":true},{"field":"alert","before":null,"after":["hook"]}]');
INSERT INTO "audit" VALUES(10,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/settle','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"settle"},{"field":"cron","before":null,"after":"0 0 2 * * ? 2099"},{"field":"cron_dialect","before":null,"after":"quartz"},{"field":"zone","before":null,"after":"UTC"},{"field":"calendar","before":null,"after":"work"},{"field":"calendar_roll","before":null,"after":"next"},{"field":"command","before":null,"after":["settle"]},{"field":"env.DATABASE","before":null,"after":"********","secret":true},{"field":"secret_keys","before":null,"after":["env.DATABASE"]},{"field":"when_cut_off","before":null,"after":"continue"}]');
INSERT INTO "audit" VALUES(11,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/flaky','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"flaky"},{"field":"zone","before":null,"after":"UTC"},{"field":"handler","before":null,"after":"fail"},{"field":"retries","before":null,"after":1},{"field":"retry_delay","before":null,"after":"1ms"}]');
INSERT INTO "audit" VALUES(12,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/first','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"first"},{"field":"zone","before":null,"after":"UTC"},{"field":"handler","before":null,"after":"succeed"}]');
INSERT INTO "audit" VALUES(13,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/long','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"long"},{"field":"zone","before":null,"after":"UTC"},{"field":"handler","before":null,"after":"hold"}]');
INSERT INTO "audit" VALUES(14,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','workflow','shop/flow','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"flow"},{"field":"zone","before":null,"after":"UTC"},{"field":"steps","before":null,"after":[{"job":"shop/first","name":"first"},{"job":"shop/first","name":"again","needs":["first"]}]}]');
INSERT INTO "audit" VALUES(15,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','workflow','shop/load','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"load"},{"field":"zone","before":null,"after":"UTC"},{"field":"steps","before":null,"after":[{"job":"shop/split","name":"split","command":["split"]},{"job":"shop/part","name":"part","needs":["split"],"for_each":"split.files","max_parallel":2,"command":["load"]}]}]');
INSERT INTO "audit" VALUES(16,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/split','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"split"},{"field":"zone","before":null,"after":"UTC"},{"field":"command","before":null,"after":["split"]}]');
INSERT INTO "audit" VALUES(17,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','job','shop/part','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"part"},{"field":"zone","before":null,"after":"UTC"},{"field":"command","before":null,"after":["load"]}]');
INSERT INTO "audit" VALUES(18,1798768483049,'token:BELFRY_ADMIN_TOKEN','create','group','staff',NULL,'[{"field":"roles","before":null,"after":{"shop":"viewer"}}]');
INSERT INTO "audit" VALUES(19,1798768483085,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/expire','shop','[{"field":"at","before":null,"after":"2099-01-01T00:00:00Z"},{"field":"key","before":null,"after":"order-17"},{"field":"inputs","before":null,"after":{"order":"17"}},{"field":"run","before":null,"after":904936173928449}]');
INSERT INTO "audit" VALUES(20,1798768483094,'token:BELFRY_ADMIN_TOKEN','create','token','shop',NULL,'[{"field":"jobs","before":null,"after":["shop/expire"]}]');
INSERT INTO "audit" VALUES(21,1798768483097,'token:BELFRY_ADMIN_TOKEN','update','job','shop/first','shop','[{"field":"description","before":null,"after":"The second version"}]');
INSERT INTO "audit" VALUES(22,1798768483101,'token:BELFRY_ADMIN_TOKEN','create','user','ann',NULL,'[{"field":"roles","before":null,"after":{"shop":"editor"}}]');
INSERT INTO "audit" VALUES(23,1798768483130,'token:BELFRY_ADMIN_TOKEN','create','token','ci',NULL,'[{"field":"roles","before":null,"after":{"*":"viewer"}}]');
INSERT INTO "audit" VALUES(24,1798768483134,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/close','shop','[{"field":"run","before":null,"after":904936174125059}]');
INSERT INTO "audit" VALUES(25,1798768483157,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/flaky','shop','[{"field":"run","before":null,"after":904936174215174}]');
INSERT INTO "audit" VALUES(26,1798768483176,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/flow','shop','[{"field":"run","before":null,"after":904936174297097}]');
INSERT INTO "audit" VALUES(27,1798768483214,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/long','shop','[{"field":"run","before":null,"after":904936174448648}]');
INSERT INTO "audit" VALUES(28,1798768483251,'token:BELFRY_ADMIN_TOKEN','backup','store','all',NULL,NULL);
CREATE TABLE belfry (name TEXT, number INTEGER NOT NULL, PRIMARY KEY (name));
INSERT INTO "belfry" VALUES('revision',4);
INSERT INTO "belfry" VALUES('indexed_history_rows',0);
INSERT INTO "belfry" VALUES('format',2);
INSERT INTO "belfry" VALUES('retention_now_ms',1798768482946);
INSERT INTO "belfry" VALUES('retention_leap_ms',0);
INSERT INTO "belfry" VALUES('retention_leap_since_ms',0);
INSERT INTO "belfry" VALUES('last_app_id',1);
INSERT INTO "belfry" VALUES('last_job_id',12);
INSERT INTO "belfry" VALUES('calendars_revision',3);
INSERT INTO "belfry" VALUES('targets_revision',3);
CREATE TABLE commits (node TEXT, batch INTEGER NOT NULL, at_ms INTEGER NOT NULL, PRIMARY KEY (node));
INSERT INTO "commits" VALUES('630e33df-45af-42cd-a25b-4c6410d965f4',26,1798768483218);
CREATE TABLE definitions (kind INTEGER NOT NULL, name TEXT, id INTEGER NOT NULL, version INTEGER NOT NULL, revision INTEGER NOT NULL, mark TEXT, spec TEXT, PRIMARY KEY (kind, name));
INSERT INTO "definitions" VALUES(0,'shop',1,1,2,NULL,'{"name":"shop","id":1,"auth":"token","token":"a-token-for-tests-only","lost_after":"1d","secrets":[{"name":"KEY","value":"a-secret-for-tests-only","version":1,"changed_ms":1798768483000,"changed_by":"token:BELFRY_ADMIN_TOKEN"}]}');
INSERT INTO "definitions" VALUES(2,'hook',0,1,3,NULL,'{"name":"hook","type":"webhook","url":"https://hooks.invalid/belfry"}');
INSERT INTO "definitions" VALUES(3,'work',0,1,3,NULL,'{"name":"work","weekdays":["mon","tue"],"exclude":["2099-01-01"]}');
CREATE TABLE delayed_runs (id INTEGER NOT NULL, firing INTEGER NOT NULL, parent INTEGER NOT NULL, job_id INTEGER NOT NULL, app_id INTEGER NOT NULL, job_version INTEGER NOT NULL, shard INTEGER NOT NULL, shard_count INTEGER NOT NULL, attempt INTEGER NOT NULL, state INTEGER NOT NULL, cause INTEGER NOT NULL, reason INTEGER NOT NULL, due_ms INTEGER NOT NULL, due_until_ms INTEGER NOT NULL, instants INTEGER NOT NULL, not_before_ms INTEGER NOT NULL, started_ms INTEGER NOT NULL, ended_ms INTEGER NOT NULL, executor TEXT, incarnation TEXT, message TEXT, params TEXT, step TEXT, triggered_by TEXT, detail TEXT, PRIMARY KEY (id));
INSERT INTO "delayed_runs" VALUES(904936173928449,904936173928449,0,1,1,1,0,1,1,0,1,5,4070908800000,0,0,0,0,0,NULL,NULL,NULL,NULL,NULL,'token:BELFRY_ADMIN_TOKEN','{"inputs":{"order":"17"},"key":"order-17"}');
CREATE TABLE discovered (app_id INTEGER NOT NULL, service TEXT, executors TEXT, PRIMARY KEY (app_id));
CREATE TABLE drains (executor TEXT, PRIMARY KEY (executor));
CREATE TABLE firing_keys (firing INTEGER NOT NULL, name TEXT, digest INTEGER NOT NULL, due_ms INTEGER NOT NULL, ended_ms INTEGER NOT NULL, PRIMARY KEY (firing));
INSERT INTO "firing_keys" VALUES(904936173928449,'1/order-17',10458209575456,4070908800000,0);
CREATE TABLE heartbeats (id TEXT, node TEXT, written_ms INTEGER NOT NULL, app_id INTEGER NOT NULL, executor TEXT, presence INTEGER NOT NULL, beat_order INTEGER NOT NULL, seen_ms INTEGER NOT NULL, fresh_until_ms INTEGER NOT NULL, abilities TEXT, PRIMARY KEY (id));
INSERT INTO "heartbeats" VALUES('630e33df-45af-42cd-a25b-4c6410d965f4 1 link:db6f94d3444d6ba0','630e33df-45af-42cd-a25b-4c6410d965f4',1798768483259,1,'{"app_id":1,"name":"worker","kind":"linked","source":"registered","incarnation":"db6f94d3444d6ba0","capacity":1000,"handlers":["succeed","fail","hold","vanish"],"runs_scripts":true,"draining":false,"token_mark":1363452199}',1,1798768483220,1798768483220,1798768487220,'scripts commands');
CREATE TABLE history (id INTEGER NOT NULL, firing INTEGER NOT NULL, parent INTEGER NOT NULL, job_id INTEGER NOT NULL, app_id INTEGER NOT NULL, job_version INTEGER NOT NULL, shard INTEGER NOT NULL, shard_count INTEGER NOT NULL, attempt INTEGER NOT NULL, state INTEGER NOT NULL, cause INTEGER NOT NULL, reason INTEGER NOT NULL, due_ms INTEGER NOT NULL, due_until_ms INTEGER NOT NULL, instants INTEGER NOT NULL, not_before_ms INTEGER NOT NULL, started_ms INTEGER NOT NULL, ended_ms INTEGER NOT NULL, executor TEXT, incarnation TEXT, message TEXT, params TEXT, step TEXT, triggered_by TEXT, detail TEXT, PRIMARY KEY (id));
INSERT INTO "history" VALUES(904936174125059,904936174125059,0,3,1,1,0,2,1,2,1,0,1798768483136,0,0,0,1798768483140,1798768483141,'worker','db6f94d3444d6ba0','账单',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(904936174125123,904936174125059,0,3,1,1,1,2,1,2,1,0,1798768483136,0,0,0,1798768483141,1798768483141,'worker','db6f94d3444d6ba0','账单',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(904936174215174,904936174215174,0,6,1,1,0,1,1,3,1,0,1798768483158,0,0,0,1798768483162,1798768483162,'worker','db6f94d3444d6ba0','failed on purpose',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(904936174235654,904936174215174,0,6,1,1,0,1,2,3,1,0,1798768483158,0,0,1798768483164,1798768483166,1798768483166,'worker','db6f94d3444d6ba0','failed on purpose',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(904936174297097,904936174297097,0,9,1,1,0,1,1,2,1,0,1798768483178,0,0,0,1798768483178,1798768483199,NULL,NULL,NULL,NULL,NULL,'token:BELFRY_ADMIN_TOKEN','{"steps":[{"name":"first","job":"shop/first","state":"succeeded","needs":[],"when":"success","firing":904936174313479},{"name":"again","job":"shop/first","state":"succeeded","needs":["first"],"when":"success","firing":904936174358535}]}');
INSERT INTO "history" VALUES(904936174313479,904936174313479,904936174297097,7,1,2,0,1,1,2,4,0,1798768483178,0,0,0,1798768483185,1798768483186,'worker','db6f94d3444d6ba0',NULL,NULL,'first',NULL,NULL);
INSERT INTO "history" VALUES(904936174358535,904936174358535,904936174297097,7,1,2,0,1,1,2,4,0,1798768483178,0,0,0,1798768483197,1798768483197,'worker','db6f94d3444d6ba0',NULL,NULL,'again',NULL,'{"needs":{"first":""}}');
CREATE TABLE job_references (kind INTEGER NOT NULL, name TEXT, job_id INTEGER NOT NULL, PRIMARY KEY (kind, name, job_id)) WITHOUT ROWID;
INSERT INTO "job_references" VALUES(100,'shop/KEY',1);
INSERT INTO "job_references" VALUES(3,'work',3);
INSERT INTO "job_references" VALUES(2,'hook',4);
INSERT INTO "job_references" VALUES(3,'work',5);
INSERT INTO "job_references" VALUES(1,'shop/first',9);
INSERT INTO "job_references" VALUES(1,'shop/part',10);
INSERT INTO "job_references" VALUES(1,'shop/split',10);
CREATE TABLE job_states (job_id INTEGER NOT NULL, partition_id INTEGER NOT NULL, cursor_ms INTEGER NOT NULL, next_ms INTEGER NOT NULL, last_firing INTEGER NOT NULL, last_ended_ms INTEGER NOT NULL, last_success_ms INTEGER NOT NULL, recent INTEGER NOT NULL, failing INTEGER NOT NULL, detail TEXT, PRIMARY KEY (job_id));
INSERT INTO "job_states" VALUES(3,3,1798768483048,4070887200000,904936174125059,1798768483141,1798768483141,2,0,'{"shards":["worker","worker"]}');
INSERT INTO "job_states" VALUES(5,5,1798768483048,4071261600000,0,0,0,0,0,NULL);
INSERT INTO "job_states" VALUES(6,6,1798768483048,0,904936174215174,1798768483167,0,3,1,'{"trouble":"failed"}');
INSERT INTO "job_states" VALUES(7,7,1798768483048,0,904936174358535,1798768483198,1798768483198,34,0,NULL);
INSERT INTO "job_states" VALUES(9,9,1798768483048,0,904936174297097,1798768483199,1798768483199,2,0,NULL);
CREATE TABLE job_versions (job_id INTEGER NOT NULL, version INTEGER NOT NULL, at_ms INTEGER NOT NULL, changed_by TEXT, spec TEXT, PRIMARY KEY (job_id, version));
INSERT INTO "job_versions" VALUES(1,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":1,"app_id":1,"partition":1,"app":"shop","name":"expire","hook":{"secret":"for-tests-only","verify":"bearer"},"zone":"UTC","handler":"succeed","params":"{{inputs.order}} {{secret.KEY}}","inputs":{"order":""},"created_ms":1798768483049,"scheduled_ms":1798768483049,"names_values":true}');
INSERT INTO "job_versions" VALUES(2,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":2,"app_id":1,"partition":2,"app":"shop","name":"serve","resident":true,"zone":"UTC","paused":true,"image":"registry.example.com/shop:1","created_ms":1798768483049,"scheduled_ms":1798768483049,"pause":{"from_ms":1798768483049,"by":"token:BELFRY_ADMIN_TOKEN"}}');
INSERT INTO "job_versions" VALUES(3,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":3,"app_id":1,"partition":3,"app":"shop","name":"close","cron":"0 0 2 * * ? 2099","zone":"Asia/Shanghai","calendar":"work","handler":"succeed","params":"账单","shards":{"count":2,"params":["north","south"]},"created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "job_versions" VALUES(4,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":4,"app_id":1,"partition":4,"app":"shop","name":"backup","tags":["nightly"],"zone":"UTC","paused":true,"script":{"language":"shell","source":"echo ''it''","changed_ms":1798768483049},"env":{"API_KEY":"hidden"},"alert":["hook"],"created_ms":1798768483049,"scheduled_ms":1798768483049,"pause":{"from_ms":1798768483049,"by":"token:BELFRY_ADMIN_TOKEN"}}');
INSERT INTO "job_versions" VALUES(5,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":5,"app_id":1,"partition":5,"app":"shop","name":"settle","cron":"0 0 2 * * ? 2099","cron_dialect":"quartz","zone":"UTC","calendar":"work","calendar_roll":"next","command":["settle"],"env":{"DATABASE":"hidden"},"secret_keys":["env.DATABASE"],"when_cut_off":"continue","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "job_versions" VALUES(6,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":6,"app_id":1,"partition":6,"app":"shop","name":"flaky","zone":"UTC","handler":"fail","retries":1,"retry_delay":"1ms","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "job_versions" VALUES(7,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":7,"app_id":1,"partition":7,"app":"shop","name":"first","zone":"UTC","handler":"succeed","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "job_versions" VALUES(8,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":8,"app_id":1,"partition":8,"app":"shop","name":"long","zone":"UTC","handler":"hold","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "job_versions" VALUES(9,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":9,"app_id":1,"partition":9,"app":"shop","name":"flow","zone":"UTC","steps":[{"job":"shop/first","name":"first"},{"job":"shop/first","name":"again","needs":["first"]}],"created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "job_versions" VALUES(10,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":10,"app_id":1,"partition":10,"app":"shop","name":"load","zone":"UTC","steps":[{"job":"shop/split","name":"split","command":["split"]},{"job":"shop/part","name":"part","needs":["split"],"for_each":"split.files","max_parallel":2,"command":["load"]}],"created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "job_versions" VALUES(11,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":11,"app_id":1,"partition":11,"app":"shop","name":"split","zone":"UTC","command":["split"],"created_ms":1798768483049,"scheduled_ms":1798768483049,"workflow":"load"}');
INSERT INTO "job_versions" VALUES(12,1,1798768483049,'token:BELFRY_ADMIN_TOKEN','{"id":12,"app_id":1,"partition":12,"app":"shop","name":"part","zone":"UTC","command":["load"],"created_ms":1798768483049,"scheduled_ms":1798768483049,"workflow":"load"}');
INSERT INTO "job_versions" VALUES(7,2,1798768483097,'token:BELFRY_ADMIN_TOKEN','{"id":7,"app_id":1,"partition":7,"app":"shop","name":"first","description":"The second version","zone":"UTC","handler":"succeed","created_ms":1798768483049,"scheduled_ms":1798768483049}');
CREATE TABLE jobs (id INTEGER NOT NULL, name TEXT, app_id INTEGER NOT NULL, partition_id INTEGER NOT NULL, version INTEGER NOT NULL, revision INTEGER NOT NULL, is_workflow INTEGER NOT NULL, pause_from_ms INTEGER NOT NULL, pause_until_ms INTEGER NOT NULL, mark TEXT, owner TEXT, tags TEXT, words TEXT, spec TEXT, PRIMARY KEY (id));
INSERT INTO "jobs" VALUES(1,'shop/expire',1,1,1,3,0,0,0,NULL,NULL,NULL,'
shop/expire
succeed
','{"id":1,"app_id":1,"partition":1,"app":"shop","name":"expire","hook":{"secret":"for-tests-only","verify":"bearer"},"zone":"UTC","handler":"succeed","params":"{{inputs.order}} {{secret.KEY}}","inputs":{"order":""},"created_ms":1798768483049,"scheduled_ms":1798768483049,"names_values":true}');
INSERT INTO "jobs" VALUES(2,'shop/serve',1,2,1,3,0,1798768483049,9223372036854775807,NULL,NULL,NULL,'
shop/serve
','{"id":2,"app_id":1,"partition":2,"app":"shop","name":"serve","resident":true,"zone":"UTC","paused":true,"image":"registry.example.com/shop:1","created_ms":1798768483049,"scheduled_ms":1798768483049,"pause":{"from_ms":1798768483049,"by":"token:BELFRY_ADMIN_TOKEN"}}');
INSERT INTO "jobs" VALUES(3,'shop/close',1,3,1,3,0,0,0,NULL,NULL,NULL,'
shop/close
succeed
','{"id":3,"app_id":1,"partition":3,"app":"shop","name":"close","cron":"0 0 2 * * ? 2099","zone":"Asia/Shanghai","calendar":"work","handler":"succeed","params":"账单","shards":{"count":2,"params":["north","south"]},"created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "jobs" VALUES(4,'shop/backup',1,4,1,3,0,1798768483049,9223372036854775807,NULL,NULL,'
nightly
','
shop/backup
nightly
','{"id":4,"app_id":1,"partition":4,"app":"shop","name":"backup","tags":["nightly"],"zone":"UTC","paused":true,"script":{"language":"shell","source":"echo ''it''","changed_ms":1798768483049},"env":{"API_KEY":"hidden"},"alert":["hook"],"created_ms":1798768483049,"scheduled_ms":1798768483049,"pause":{"from_ms":1798768483049,"by":"token:BELFRY_ADMIN_TOKEN"}}');
INSERT INTO "jobs" VALUES(5,'shop/settle',1,5,1,3,0,0,0,NULL,NULL,NULL,'
shop/settle
','{"id":5,"app_id":1,"partition":5,"app":"shop","name":"settle","cron":"0 0 2 * * ? 2099","cron_dialect":"quartz","zone":"UTC","calendar":"work","calendar_roll":"next","command":["settle"],"env":{"DATABASE":"hidden"},"secret_keys":["env.DATABASE"],"when_cut_off":"continue","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "jobs" VALUES(6,'shop/flaky',1,6,1,3,0,0,0,NULL,NULL,NULL,'
shop/flaky
fail
','{"id":6,"app_id":1,"partition":6,"app":"shop","name":"flaky","zone":"UTC","handler":"fail","retries":1,"retry_delay":"1ms","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "jobs" VALUES(7,'shop/first',1,7,2,4,0,0,0,NULL,NULL,NULL,'
shop/first
succeed
the second version
','{"id":7,"app_id":1,"partition":7,"app":"shop","name":"first","description":"The second version","zone":"UTC","handler":"succeed","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "jobs" VALUES(8,'shop/long',1,8,1,3,0,0,0,NULL,NULL,NULL,'
shop/long
hold
','{"id":8,"app_id":1,"partition":8,"app":"shop","name":"long","zone":"UTC","handler":"hold","created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "jobs" VALUES(9,'shop/flow',1,9,1,3,1,0,0,NULL,NULL,NULL,'
shop/flow
','{"id":9,"app_id":1,"partition":9,"app":"shop","name":"flow","zone":"UTC","steps":[{"job":"shop/first","name":"first"},{"job":"shop/first","name":"again","needs":["first"]}],"created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "jobs" VALUES(10,'shop/load',1,10,1,3,1,0,0,NULL,NULL,NULL,'
shop/load
','{"id":10,"app_id":1,"partition":10,"app":"shop","name":"load","zone":"UTC","steps":[{"job":"shop/split","name":"split","command":["split"]},{"job":"shop/part","name":"part","needs":["split"],"for_each":"split.files","max_parallel":2,"command":["load"]}],"created_ms":1798768483049,"scheduled_ms":1798768483049}');
INSERT INTO "jobs" VALUES(11,'shop/split',1,11,1,3,0,0,0,NULL,NULL,NULL,'
shop/split
','{"id":11,"app_id":1,"partition":11,"app":"shop","name":"split","zone":"UTC","command":["split"],"created_ms":1798768483049,"scheduled_ms":1798768483049,"workflow":"load"}');
INSERT INTO "jobs" VALUES(12,'shop/part',1,12,1,3,0,0,0,NULL,NULL,NULL,'
shop/part
','{"id":12,"app_id":1,"partition":12,"app":"shop","name":"part","zone":"UTC","command":["load"],"created_ms":1798768483049,"scheduled_ms":1798768483049,"workflow":"load"}');
CREATE TABLE mail (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, partition_id INTEGER NOT NULL, addressee TEXT, posted_ms INTEGER NOT NULL, body TEXT);
CREATE TABLE memberships (user_name TEXT, method TEXT, group_names TEXT, proof TEXT, checked_ms INTEGER NOT NULL, until_ms INTEGER NOT NULL, due_ms INTEGER NOT NULL, PRIMARY KEY (user_name));
CREATE TABLE nodes (id TEXT, name TEXT, url TEXT, version TEXT, started_ms INTEGER NOT NULL, seen_ms INTEGER NOT NULL, pulses INTEGER NOT NULL, skew_ms INTEGER NOT NULL, stopping INTEGER NOT NULL, format INTEGER NOT NULL DEFAULT 0, lease_ms INTEGER NOT NULL DEFAULT 0, key_id INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (id));
CREATE TABLE notices (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, job_id INTEGER NOT NULL, app_id INTEGER NOT NULL, at_ms INTEGER NOT NULL, run_id INTEGER NOT NULL, due_ms INTEGER NOT NULL, reason INTEGER NOT NULL);
CREATE TABLE open_runs (id INTEGER NOT NULL, firing INTEGER NOT NULL, parent INTEGER NOT NULL, job_id INTEGER NOT NULL, app_id INTEGER NOT NULL, job_version INTEGER NOT NULL, shard INTEGER NOT NULL, shard_count INTEGER NOT NULL, attempt INTEGER NOT NULL, state INTEGER NOT NULL, cause INTEGER NOT NULL, reason INTEGER NOT NULL, due_ms INTEGER NOT NULL, due_until_ms INTEGER NOT NULL, instants INTEGER NOT NULL, not_before_ms INTEGER NOT NULL, started_ms INTEGER NOT NULL, ended_ms INTEGER NOT NULL, executor TEXT, incarnation TEXT, message TEXT, params TEXT, step TEXT, triggered_by TEXT, detail TEXT, PRIMARY KEY (id));
INSERT INTO "open_runs" VALUES(904936174448648,904936174448648,0,8,1,1,0,1,1,1,1,0,1798768483215,0,0,0,1798768483215,0,'worker','db6f94d3444d6ba0',NULL,NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
CREATE TABLE outbox (channel TEXT, job_id INTEGER NOT NULL, status INTEGER NOT NULL, job TEXT, since_ms INTEGER NOT NULL, at_ms INTEGER NOT NULL, place INTEGER NOT NULL, app_id INTEGER NOT NULL, kind INTEGER NOT NULL, reason INTEGER NOT NULL, run_id INTEGER NOT NULL, due_ms INTEGER NOT NULL, noticed_ms INTEGER NOT NULL, PRIMARY KEY (channel, job_id, status));
CREATE TABLE partitions (id INTEGER NOT NULL, owner TEXT, epoch INTEGER NOT NULL, seq INTEGER NOT NULL, high_tick INTEGER NOT NULL, PRIMARY KEY (id));
INSERT INTO "partitions" VALUES(0,NULL,2,0,0);
INSERT INTO "partitions" VALUES(1,NULL,2,1,14139627717632);
INSERT INTO "partitions" VALUES(2,NULL,2,0,0);
INSERT INTO "partitions" VALUES(3,NULL,2,3,14139627720705);
INSERT INTO "partitions" VALUES(4,NULL,2,0,0);
INSERT INTO "partitions" VALUES(5,NULL,2,1,0);
INSERT INTO "partitions" VALUES(6,NULL,2,3,14139627722432);
INSERT INTO "partitions" VALUES(7,NULL,2,4,14139627724352);
INSERT INTO "partitions" VALUES(8,NULL,2,1,14139627725760);
INSERT INTO "partitions" VALUES(9,NULL,2,5,14139627724352);
INSERT INTO "partitions" VALUES(10,NULL,2,0,0);
INSERT INTO "partitions" VALUES(11,NULL,2,0,0);
INSERT INTO "partitions" VALUES(12,NULL,2,0,0);
INSERT INTO "partitions" VALUES(13,NULL,2,0,0);
INSERT INTO "partitions" VALUES(14,NULL,2,0,0);
INSERT INTO "partitions" VALUES(15,NULL,2,0,0);
INSERT INTO "partitions" VALUES(16,NULL,2,0,0);
INSERT INTO "partitions" VALUES(17,NULL,2,0,0);
INSERT INTO "partitions" VALUES(18,NULL,2,0,0);
INSERT INTO "partitions" VALUES(19,NULL,2,0,0);
INSERT INTO "partitions" VALUES(20,NULL,2,0,0);
INSERT INTO "partitions" VALUES(21,NULL,2,0,0);
INSERT INTO "partitions" VALUES(22,NULL,2,0,0);
INSERT INTO "partitions" VALUES(23,NULL,2,0,0);
INSERT INTO "partitions" VALUES(24,NULL,2,0,0);
INSERT INTO "partitions" VALUES(25,NULL,2,0,0);
INSERT INTO "partitions" VALUES(26,NULL,2,0,0);
INSERT INTO "partitions" VALUES(27,NULL,2,0,0);
INSERT INTO "partitions" VALUES(28,NULL,2,0,0);
INSERT INTO "partitions" VALUES(29,NULL,2,0,0);
INSERT INTO "partitions" VALUES(30,NULL,2,0,0);
INSERT INTO "partitions" VALUES(31,NULL,2,0,0);
INSERT INTO "partitions" VALUES(32,NULL,2,0,0);
INSERT INTO "partitions" VALUES(33,NULL,2,0,0);
INSERT INTO "partitions" VALUES(34,NULL,2,0,0);
INSERT INTO "partitions" VALUES(35,NULL,2,0,0);
INSERT INTO "partitions" VALUES(36,NULL,2,0,0);
INSERT INTO "partitions" VALUES(37,NULL,2,0,0);
INSERT INTO "partitions" VALUES(38,NULL,2,0,0);
INSERT INTO "partitions" VALUES(39,NULL,2,0,0);
INSERT INTO "partitions" VALUES(40,NULL,2,0,0);
INSERT INTO "partitions" VALUES(41,NULL,2,0,0);
INSERT INTO "partitions" VALUES(42,NULL,2,0,0);
INSERT INTO "partitions" VALUES(43,NULL,2,0,0);
INSERT INTO "partitions" VALUES(44,NULL,2,0,0);
INSERT INTO "partitions" VALUES(45,NULL,2,0,0);
INSERT INTO "partitions" VALUES(46,NULL,2,0,0);
INSERT INTO "partitions" VALUES(47,NULL,2,0,0);
INSERT INTO "partitions" VALUES(48,NULL,2,0,0);
INSERT INTO "partitions" VALUES(49,NULL,2,0,0);
INSERT INTO "partitions" VALUES(50,NULL,2,0,0);
INSERT INTO "partitions" VALUES(51,NULL,2,0,0);
INSERT INTO "partitions" VALUES(52,NULL,2,0,0);
INSERT INTO "partitions" VALUES(53,NULL,2,0,0);
INSERT INTO "partitions" VALUES(54,NULL,2,0,0);
INSERT INTO "partitions" VALUES(55,NULL,2,0,0);
INSERT INTO "partitions" VALUES(56,NULL,2,0,0);
INSERT INTO "partitions" VALUES(57,NULL,2,0,0);
INSERT INTO "partitions" VALUES(58,NULL,2,0,0);
INSERT INTO "partitions" VALUES(59,NULL,2,0,0);
INSERT INTO "partitions" VALUES(60,NULL,2,0,0);
INSERT INTO "partitions" VALUES(61,NULL,2,0,0);
INSERT INTO "partitions" VALUES(62,NULL,2,0,0);
INSERT INTO "partitions" VALUES(63,NULL,2,0,0);
CREATE TABLE personal_tokens (hash TEXT, user_name TEXT, label TEXT, created_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL, PRIMARY KEY (hash));
CREATE TABLE principals (kind INTEGER NOT NULL, name TEXT, hash TEXT, roles TEXT, created_by TEXT, created_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL, PRIMARY KEY (kind, name));
INSERT INTO "principals" VALUES(0,'admin','$argon2id$v=19$m=19456,t=2,p=1$194569fz8g7dft9r1haAsQ$4xJt9pfvGK3otEC8xPRkyroK7ZAGDmXldLCDwhwrpY0','{"*":"admin"}','node:start',1798768482909,0);
INSERT INTO "principals" VALUES(2,'staff','','{"shop":"viewer"}','token:BELFRY_ADMIN_TOKEN',1798768483049,0);
INSERT INTO "principals" VALUES(1,'shop','db9ec03de2037a87577b405b5bcf2a7d6df2f62591991a56605728d33f96c087','[{"id":1,"app_id":1,"name":"shop/expire"}]','token:BELFRY_ADMIN_TOKEN',1798768483094,0);
INSERT INTO "principals" VALUES(0,'ann','$argon2id$v=19$m=19456,t=2,p=1$m41Kqp3gyRUEWdhczyQ2+w$5eCifp/gA3W8WFEkhz+211EoiuosBMR94rsobwxGL6U','{"shop":"editor"}','token:BELFRY_ADMIN_TOKEN',1798768483101,0);
INSERT INTO "principals" VALUES(1,'ci','0fc6792a06e0504cd7193f16bc4d8cc46d25e702fbe5d7b992b3ec9848ba0d9e','{"*":"viewer"}','token:BELFRY_ADMIN_TOKEN',1798768483130,0);
CREATE TABLE run_counts (start_ms INTEGER NOT NULL, app_id INTEGER NOT NULL, state INTEGER NOT NULL, node TEXT, runs INTEGER NOT NULL, lateness_count INTEGER NOT NULL, lateness_sum_ms INTEGER NOT NULL, lateness_max_ms INTEGER NOT NULL, duration_count INTEGER NOT NULL, duration_sum_ms INTEGER NOT NULL, duration_max_ms INTEGER NOT NULL, PRIMARY KEY (start_ms, app_id, state, node)) WITHOUT ROWID;
INSERT INTO "run_counts" VALUES(1798765200000,1,2,'630e33df-45af-42cd-a25b-4c6410d965f4',5,0,0,0,5,23,21);
INSERT INTO "run_counts" VALUES(1798765200000,1,3,'630e33df-45af-42cd-a25b-4c6410d965f4',2,0,0,0,2,0,0);
CREATE TABLE run_index_lists (segment INTEGER NOT NULL, bucket INTEGER NOT NULL, lists BLOB, PRIMARY KEY (segment, bucket));
CREATE TABLE run_index_log (id INTEGER PRIMARY KEY AUTOINCREMENT, runs INTEGER NOT NULL, growth INTEGER NOT NULL, entries BLOB);
INSERT INTO "run_index_log" VALUES(1,2,2,X'8680A0F39BC29B03060298F871040000C69DB8B30D8001000000008680A0F39BC29B030000');
INSERT INTO "run_index_log" VALUES(2,2,2,X'8CC0ADF39BC29B030C0298F871068C80ABF39BC29B0300C69DB8B30DFFBF02000000008B80ABF39BC29B030000');
INSERT INTO "run_index_log" VALUES(3,1,1,X'8E80B7F39BC29B030E0298F87104009280B5F39BC29B03C69DB8B30D');
INSERT INTO "run_index_log" VALUES(4,1,1,X'8EC0BCF39BC29B030E0298F87104009280B5F39BC29B03C69DB8B30D');
INSERT INTO "run_index_log" VALUES(5,1,1,X'9280B5F39BC29B03120200040000C69DB8B30D');
CREATE TABLE run_index_segments (id INTEGER PRIMARY KEY AUTOINCREMENT, low_id INTEGER NOT NULL, high_id INTEGER NOT NULL, first_second INTEGER NOT NULL, last_second INTEGER NOT NULL);
CREATE TABLE sessions (hash TEXT, user_name TEXT, created_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL, PRIMARY KEY (hash));
CREATE TABLE silences (job_id INTEGER NOT NULL, at_ms INTEGER NOT NULL, actor TEXT, reason TEXT, until_ms INTEGER NOT NULL, PRIMARY KEY (job_id));
CREATE TABLE tombstones (kind INTEGER NOT NULL, id INTEGER NOT NULL, name TEXT, revision INTEGER NOT NULL, PRIMARY KEY (kind, id)) WITHOUT ROWID;
CREATE TABLE unreadable_jobs (job_id INTEGER NOT NULL, revision INTEGER NOT NULL, node TEXT, cause TEXT, PRIMARY KEY (job_id));
CREATE INDEX definitions_index_1 ON definitions (kind, id);
CREATE UNIQUE INDEX jobs_index_1 ON jobs (name);
CREATE INDEX jobs_index_2 ON jobs (revision, partition_id);
CREATE INDEX jobs_index_3 ON jobs (app_id, is_workflow, pause_from_ms, pause_until_ms);
CREATE INDEX job_references_index_1 ON job_references (job_id);
CREATE INDEX tombstones_index_1 ON tombstones (revision);
CREATE INDEX delayed_runs_index_1 ON delayed_runs (job_id, due_ms, id);
CREATE INDEX firing_keys_index_1 ON firing_keys (name);
CREATE INDEX firing_keys_index_2 ON firing_keys (ended_ms);
CREATE INDEX run_index_segments_index_1 ON run_index_segments (high_id);
CREATE INDEX principals_index_1 ON principals (hash);
CREATE INDEX sessions_index_1 ON sessions (user_name, created_ms);
CREATE INDEX sessions_index_2 ON sessions (expires_ms);
CREATE INDEX personal_tokens_index_1 ON personal_tokens (user_name);
CREATE INDEX memberships_index_1 ON memberships (due_ms);
CREATE INDEX audit_index_1 ON audit (app, id);
CREATE INDEX audit_index_2 ON audit (name, id);
CREATE INDEX audit_index_3 ON audit (actor, id);
CREATE INDEX outbox_index_1 ON outbox (place);
CREATE INDEX heartbeats_index_1 ON heartbeats (written_ms);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('audit',28);
INSERT INTO "sqlite_sequence" VALUES('mail',11);
INSERT INTO "sqlite_sequence" VALUES('run_index_log',5);
COMMIT;
