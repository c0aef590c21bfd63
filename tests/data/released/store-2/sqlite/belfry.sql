BEGIN TRANSACTION;
CREATE TABLE alerts (channel TEXT, job_id INTEGER NOT NULL, job TEXT, since_ms INTEGER NOT NULL, told_ms INTEGER NOT NULL, remind_ms INTEGER NOT NULL, recovered_ms INTEGER NOT NULL, told_levels INTEGER NOT NULL, episodes INTEGER NOT NULL, app_id INTEGER NOT NULL, kind INTEGER NOT NULL, reason INTEGER NOT NULL, run_id INTEGER NOT NULL, due_ms INTEGER NOT NULL, noticed_ms INTEGER NOT NULL, PRIMARY KEY (channel, job_id));
CREATE TABLE audit (id INTEGER PRIMARY KEY AUTOINCREMENT, at_ms INTEGER NOT NULL, actor TEXT, action TEXT, kind TEXT, name TEXT, app TEXT, fields TEXT);
INSERT INTO "audit" VALUES(1,1798525642081,'node:start','create','user','admin',NULL,'[{"field":"roles","before":null,"after":{"*":"admin"}}]');
INSERT INTO "audit" VALUES(2,1798525642651,'token:BELFRY_ADMIN_TOKEN','create','app','shop','shop','[{"field":"name","before":null,"after":"shop"},{"field":"auth","before":null,"after":"token"},{"field":"token","before":null,"after":"********","secret":true},{"field":"lost_after","before":null,"after":"1d"}]');
INSERT INTO "audit" VALUES(3,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','channel','hook',NULL,'[{"field":"name","before":null,"after":"hook"},{"field":"type","before":null,"after":"webhook"},{"field":"url","before":null,"after":"********","secret":true}]');
INSERT INTO "audit" VALUES(4,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','calendar','work',NULL,'[{"field":"name","before":null,"after":"work"},{"field":"weekdays","before":null,"after":["mon","tue"]},{"field":"exclude","before":null,"after":["2099-01-01"]}]');
INSERT INTO "audit" VALUES(5,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','job','shop/close','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"close"},{"field":"cron","before":null,"after":"0 0 2 * * ? 2099"},{"field":"zone","before":null,"after":"Asia/Shanghai"},{"field":"calendar","before":null,"after":"work"},{"field":"handler","before":null,"after":"succeed"},{"field":"params","before":null,"after":"账单"},{"field":"shards.count","before":null,"after":2},{"field":"shards.params","before":null,"after":["north","south"]}]');
INSERT INTO "audit" VALUES(6,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','job','shop/backup','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"backup"},{"field":"tags","before":null,"after":["nightly"]},{"field":"zone","before":null,"after":"UTC"},{"field":"paused","before":null,"after":true},{"field":"script.language","before":null,"after":"shell"},{"field":"script.source","before":null,"after":"echo ''it''"},{"field":"env.API_KEY","before":null,"after":"********","secret":true},{"field":"alert","before":null,"after":["hook"]}]');
INSERT INTO "audit" VALUES(7,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','job','shop/settle','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"settle"},{"field":"cron","before":null,"after":"0 0 2 * * ? 2099"},{"field":"cron_dialect","before":null,"after":"quartz"},{"field":"zone","before":null,"after":"UTC"},{"field":"calendar","before":null,"after":"work"},{"field":"calendar_roll","before":null,"after":"next"},{"field":"command","before":null,"after":["settle"]},{"field":"env.DATABASE","before":null,"after":"********","secret":true},{"field":"secret_keys","before":null,"after":["env.DATABASE"]},{"field":"when_cut_off","before":null,"after":"continue"}]');
INSERT INTO "audit" VALUES(8,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','job','shop/flaky','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"flaky"},{"field":"zone","before":null,"after":"UTC"},{"field":"handler","before":null,"after":"fail"},{"field":"retries","before":null,"after":1},{"field":"retry_delay","before":null,"after":"1ms"}]');
INSERT INTO "audit" VALUES(9,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','job','shop/first','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"first"},{"field":"zone","before":null,"after":"UTC"},{"field":"handler","before":null,"after":"succeed"}]');
INSERT INTO "audit" VALUES(10,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','job','shop/long','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"long"},{"field":"zone","before":null,"after":"UTC"},{"field":"handler","before":null,"after":"hold"}]');
INSERT INTO "audit" VALUES(11,1798525643497,'token:BELFRY_ADMIN_TOKEN','create','workflow','shop/flow','shop','[{"field":"app","before":null,"after":"shop"},{"field":"name","before":null,"after":"flow"},{"field":"zone","before":null,"after":"UTC"},{"field":"steps","before":null,"after":[{"job":"shop/first","name":"first"},{"job":"shop/first","name":"again","needs":["first"]}]}]');
INSERT INTO "audit" VALUES(12,1798525643947,'token:BELFRY_ADMIN_TOKEN','update','job','shop/first','shop','[{"field":"description","before":null,"after":"The second version"}]');
INSERT INTO "audit" VALUES(13,1798525644003,'token:BELFRY_ADMIN_TOKEN','create','user','ann',NULL,'[{"field":"roles","before":null,"after":{"shop":"editor"}}]');
INSERT INTO "audit" VALUES(14,1798525644271,'token:BELFRY_ADMIN_TOKEN','create','token','ci',NULL,'[{"field":"roles","before":null,"after":{"*":"viewer"}}]');
INSERT INTO "audit" VALUES(15,1798525644462,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/close','shop','[{"field":"run","before":null,"after":903941507018753}]');
INSERT INTO "audit" VALUES(16,1798525644656,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/flaky','shop','[{"field":"run","before":null,"after":903941507801092}]');
INSERT INTO "audit" VALUES(17,1798525644813,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/flow','shop','[{"field":"run","before":null,"after":903941508407303}]');
INSERT INTO "audit" VALUES(18,1798525645062,'token:BELFRY_ADMIN_TOKEN','trigger','job','shop/long','shop','[{"field":"run","before":null,"after":903941509423110}]');
INSERT INTO "audit" VALUES(19,1798525645552,'token:BELFRY_ADMIN_TOKEN','backup','store','all',NULL,NULL);
CREATE TABLE belfry (name TEXT, number INTEGER NOT NULL, PRIMARY KEY (name));
INSERT INTO "belfry" VALUES('revision',3);
INSERT INTO "belfry" VALUES('indexed_history_rows',0);
INSERT INTO "belfry" VALUES('format',2);
INSERT INTO "belfry" VALUES('retention_now_ms',1798525642437);
INSERT INTO "belfry" VALUES('retention_leap_ms',0);
INSERT INTO "belfry" VALUES('retention_leap_since_ms',0);
INSERT INTO "belfry" VALUES('last_app_id',1);
INSERT INTO "belfry" VALUES('last_job_id',7);
INSERT INTO "belfry" VALUES('calendars_revision',2);
INSERT INTO "belfry" VALUES('targets_revision',2);
CREATE TABLE commits (node TEXT, batch INTEGER NOT NULL, at_ms INTEGER NOT NULL, PRIMARY KEY (node));
INSERT INTO "commits" VALUES('8f1c47a7-ed55-4beb-bf46-3a4a08e9cdad',25,1798525645077);
CREATE TABLE definitions (kind INTEGER NOT NULL, name TEXT, id INTEGER NOT NULL, version INTEGER NOT NULL, revision INTEGER NOT NULL, mark TEXT, spec TEXT, PRIMARY KEY (kind, name));
INSERT INTO "definitions" VALUES(0,'shop',1,1,1,NULL,'{"name":"shop","id":1,"auth":"token","token":"a-token-for-tests-only","lost_after":"1d"}');
INSERT INTO "definitions" VALUES(2,'hook',0,1,2,NULL,'{"name":"hook","type":"webhook","url":"https://hooks.invalid/belfry"}');
INSERT INTO "definitions" VALUES(3,'work',0,1,2,NULL,'{"name":"work","weekdays":["mon","tue"],"exclude":["2099-01-01"]}');
CREATE TABLE discovered (app_id INTEGER NOT NULL, service TEXT, executors TEXT, PRIMARY KEY (app_id));
CREATE TABLE drains (executor TEXT, PRIMARY KEY (executor));
CREATE TABLE heartbeats (id TEXT, node TEXT, written_ms INTEGER NOT NULL, app_id INTEGER NOT NULL, executor TEXT, presence INTEGER NOT NULL, beat_order INTEGER NOT NULL, seen_ms INTEGER NOT NULL, fresh_until_ms INTEGER NOT NULL, abilities TEXT, PRIMARY KEY (id));
INSERT INTO "heartbeats" VALUES('8f1c47a7-ed55-4beb-bf46-3a4a08e9cdad 1 link:f6c3c9d88682bf0c','8f1c47a7-ed55-4beb-bf46-3a4a08e9cdad',1798525645663,1,'{"app_id":1,"name":"worker","kind":"linked","source":"registered","incarnation":"f6c3c9d88682bf0c","capacity":1000,"handlers":["succeed","fail","hold","vanish"],"runs_scripts":true,"draining":false,"token_mark":1363452199}',1,1798525645116,1798525645116,1798525649116,'scripts commands');
CREATE TABLE history (id INTEGER NOT NULL, firing INTEGER NOT NULL, parent INTEGER NOT NULL, job_id INTEGER NOT NULL, app_id INTEGER NOT NULL, job_version INTEGER NOT NULL, shard INTEGER NOT NULL, shard_count INTEGER NOT NULL, attempt INTEGER NOT NULL, state INTEGER NOT NULL, cause INTEGER NOT NULL, reason INTEGER NOT NULL, due_ms INTEGER NOT NULL, due_until_ms INTEGER NOT NULL, instants INTEGER NOT NULL, not_before_ms INTEGER NOT NULL, started_ms INTEGER NOT NULL, ended_ms INTEGER NOT NULL, executor TEXT, incarnation TEXT, message TEXT, params TEXT, step TEXT, triggered_by TEXT, detail TEXT, PRIMARY KEY (id));
INSERT INTO "history" VALUES(903941507018753,903941507018753,0,1,1,1,0,2,1,2,1,0,1798525644487,0,0,0,1798525644545,1798525644548,'worker','f6c3c9d88682bf0c','账单',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(903941507018817,903941507018753,0,1,1,1,1,2,1,2,1,0,1798525644487,0,0,0,1798525644545,1798525644548,'worker','f6c3c9d88682bf0c','账单',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(903941507801092,903941507801092,0,4,1,1,0,1,1,3,1,0,1798525644678,0,0,0,1798525644705,1798525644707,'worker','f6c3c9d88682bf0c','failed on purpose',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(903941508038660,903941507801092,0,4,1,1,0,1,2,3,1,0,1798525644678,0,0,1798525644737,1798525644748,1798525644762,'worker','f6c3c9d88682bf0c','failed on purpose',NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
INSERT INTO "history" VALUES(903941508407303,903941508407303,0,7,1,1,0,1,1,2,1,0,1798525644826,0,0,0,1798525644826,1798525645018,NULL,NULL,NULL,NULL,NULL,'token:BELFRY_ADMIN_TOKEN','{"steps":[{"name":"first","job":"shop/first","state":"succeeded","needs":[],"when":"success","firing":903941508489221},{"name":"again","job":"shop/first","state":"succeeded","needs":["first"],"when":"success","firing":903941508993029}]}');
INSERT INTO "history" VALUES(903941508489221,903941508489221,903941508407303,5,1,2,0,1,1,2,4,0,1798525644826,0,0,0,1798525644905,1798525644909,'worker','f6c3c9d88682bf0c',NULL,NULL,'first',NULL,NULL);
INSERT INTO "history" VALUES(903941508993029,903941508993029,903941508407303,5,1,2,0,1,1,2,4,0,1798525644826,0,0,0,1798525644984,1798525644992,'worker','f6c3c9d88682bf0c',NULL,NULL,'again',NULL,'{"needs":{"first":""}}');
CREATE TABLE job_references (kind INTEGER NOT NULL, name TEXT, job_id INTEGER NOT NULL, PRIMARY KEY (kind, name, job_id)) WITHOUT ROWID;
INSERT INTO "job_references" VALUES(3,'work',1);
INSERT INTO "job_references" VALUES(2,'hook',2);
INSERT INTO "job_references" VALUES(3,'work',3);
INSERT INTO "job_references" VALUES(1,'shop/first',7);
CREATE TABLE job_states (job_id INTEGER NOT NULL, partition_id INTEGER NOT NULL, cursor_ms INTEGER NOT NULL, next_ms INTEGER NOT NULL, last_firing INTEGER NOT NULL, last_ended_ms INTEGER NOT NULL, last_success_ms INTEGER NOT NULL, recent INTEGER NOT NULL, failing INTEGER NOT NULL, detail TEXT, PRIMARY KEY (job_id));
INSERT INTO "job_states" VALUES(1,1,1798525643496,4070887200000,903941507018753,1798525644565,1798525644565,2,0,'{"shards":["worker","worker"]}');
INSERT INTO "job_states" VALUES(3,3,1798525643496,4071261600000,0,0,0,0,0,NULL);
INSERT INTO "job_states" VALUES(4,4,1798525643496,0,903941507801092,1798525644763,0,3,1,'{"trouble":"failed"}');
INSERT INTO "job_states" VALUES(5,5,1798525643496,0,903941508993029,1798525644994,1798525644994,34,0,NULL);
INSERT INTO "job_states" VALUES(7,7,1798525643496,0,903941508407303,1798525645018,1798525645018,2,0,NULL);
CREATE TABLE job_versions (job_id INTEGER NOT NULL, version INTEGER NOT NULL, at_ms INTEGER NOT NULL, changed_by TEXT, spec TEXT, PRIMARY KEY (job_id, version));
INSERT INTO "job_versions" VALUES(1,1,1798525643497,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"close","id":1,"cron":"0 0 2 * * ? 2099","zone":"Asia/Shanghai","calendar":"work","handler":"succeed","params":"账单","shards":{"count":2,"params":["north","south"]},"app_id":1,"partition":1,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "job_versions" VALUES(2,1,1798525643497,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"backup","id":2,"tags":["nightly"],"zone":"UTC","paused":true,"script":{"language":"shell","source":"echo ''it''","changed_ms":1798525643497},"env":{"API_KEY":"hidden"},"alert":["hook"],"app_id":1,"partition":2,"created_ms":1798525643497,"scheduled_ms":1798525643497,"pause":{"from_ms":1798525643497,"by":"token:BELFRY_ADMIN_TOKEN"}}');
INSERT INTO "job_versions" VALUES(3,1,1798525643497,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"settle","id":3,"cron":"0 0 2 * * ? 2099","cron_dialect":"quartz","zone":"UTC","calendar":"work","calendar_roll":"next","command":["settle"],"env":{"DATABASE":"hidden"},"secret_keys":["env.DATABASE"],"when_cut_off":"continue","app_id":1,"partition":3,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "job_versions" VALUES(4,1,1798525643497,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"flaky","id":4,"zone":"UTC","handler":"fail","retries":1,"retry_delay":"1ms","app_id":1,"partition":4,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "job_versions" VALUES(5,1,1798525643497,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"first","id":5,"zone":"UTC","handler":"succeed","app_id":1,"partition":5,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "job_versions" VALUES(6,1,1798525643497,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"long","id":6,"zone":"UTC","handler":"hold","app_id":1,"partition":6,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "job_versions" VALUES(7,1,1798525643497,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"flow","id":7,"zone":"UTC","steps":[{"job":"shop/first","name":"first"},{"job":"shop/first","name":"again","needs":["first"]}],"app_id":1,"partition":7,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "job_versions" VALUES(5,2,1798525643947,'token:BELFRY_ADMIN_TOKEN','{"app":"shop","name":"first","id":5,"description":"The second version","zone":"UTC","handler":"succeed","app_id":1,"partition":5,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
CREATE TABLE jobs (id INTEGER NOT NULL, name TEXT, app_id INTEGER NOT NULL, partition_id INTEGER NOT NULL, version INTEGER NOT NULL, revision INTEGER NOT NULL, is_workflow INTEGER NOT NULL, pause_from_ms INTEGER NOT NULL, pause_until_ms INTEGER NOT NULL, mark TEXT, owner TEXT, tags TEXT, words TEXT, spec TEXT, PRIMARY KEY (id));
INSERT INTO "jobs" VALUES(1,'shop/close',1,1,1,2,0,0,0,NULL,NULL,NULL,'
shop/close
succeed
','{"app":"shop","name":"close","id":1,"cron":"0 0 2 * * ? 2099","zone":"Asia/Shanghai","calendar":"work","handler":"succeed","params":"账单","shards":{"count":2,"params":["north","south"]},"app_id":1,"partition":1,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "jobs" VALUES(2,'shop/backup',1,2,1,2,0,1798525643497,9223372036854775807,NULL,NULL,'
nightly
','
shop/backup
nightly
','{"app":"shop","name":"backup","id":2,"tags":["nightly"],"zone":"UTC","paused":true,"script":{"language":"shell","source":"echo ''it''","changed_ms":1798525643497},"env":{"API_KEY":"hidden"},"alert":["hook"],"app_id":1,"partition":2,"created_ms":1798525643497,"scheduled_ms":1798525643497,"pause":{"from_ms":1798525643497,"by":"token:BELFRY_ADMIN_TOKEN"}}');
INSERT INTO "jobs" VALUES(3,'shop/settle',1,3,1,2,0,0,0,NULL,NULL,NULL,'
shop/settle
','{"app":"shop","name":"settle","id":3,"cron":"0 0 2 * * ? 2099","cron_dialect":"quartz","zone":"UTC","calendar":"work","calendar_roll":"next","command":["settle"],"env":{"DATABASE":"hidden"},"secret_keys":["env.DATABASE"],"when_cut_off":"continue","app_id":1,"partition":3,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "jobs" VALUES(4,'shop/flaky',1,4,1,2,0,0,0,NULL,NULL,NULL,'
shop/flaky
fail
','{"app":"shop","name":"flaky","id":4,"zone":"UTC","handler":"fail","retries":1,"retry_delay":"1ms","app_id":1,"partition":4,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "jobs" VALUES(5,'shop/first',1,5,2,3,0,0,0,NULL,NULL,NULL,'
shop/first
succeed
the second version
','{"app":"shop","name":"first","id":5,"description":"The second version","zone":"UTC","handler":"succeed","app_id":1,"partition":5,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "jobs" VALUES(6,'shop/long',1,6,1,2,0,0,0,NULL,NULL,NULL,'
shop/long
hold
','{"app":"shop","name":"long","id":6,"zone":"UTC","handler":"hold","app_id":1,"partition":6,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
INSERT INTO "jobs" VALUES(7,'shop/flow',1,7,1,2,1,0,0,NULL,NULL,NULL,'
shop/flow
','{"app":"shop","name":"flow","id":7,"zone":"UTC","steps":[{"job":"shop/first","name":"first"},{"job":"shop/first","name":"again","needs":["first"]}],"app_id":1,"partition":7,"created_ms":1798525643497,"scheduled_ms":1798525643497}');
CREATE TABLE mail (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, partition_id INTEGER NOT NULL, addressee TEXT, posted_ms INTEGER NOT NULL, body TEXT);
CREATE TABLE nodes (id TEXT, name TEXT, url TEXT, version TEXT, started_ms INTEGER NOT NULL, seen_ms INTEGER NOT NULL, pulses INTEGER NOT NULL, skew_ms INTEGER NOT NULL, stopping INTEGER NOT NULL, format INTEGER NOT NULL DEFAULT 0, lease_ms INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (id));
CREATE TABLE notices (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, job_id INTEGER NOT NULL, app_id INTEGER NOT NULL, at_ms INTEGER NOT NULL, run_id INTEGER NOT NULL, due_ms INTEGER NOT NULL, reason INTEGER NOT NULL);
CREATE TABLE open_runs (id INTEGER NOT NULL, firing INTEGER NOT NULL, parent INTEGER NOT NULL, job_id INTEGER NOT NULL, app_id INTEGER NOT NULL, job_version INTEGER NOT NULL, shard INTEGER NOT NULL, shard_count INTEGER NOT NULL, attempt INTEGER NOT NULL, state INTEGER NOT NULL, cause INTEGER NOT NULL, reason INTEGER NOT NULL, due_ms INTEGER NOT NULL, due_until_ms INTEGER NOT NULL, instants INTEGER NOT NULL, not_before_ms INTEGER NOT NULL, started_ms INTEGER NOT NULL, ended_ms INTEGER NOT NULL, executor TEXT, incarnation TEXT, message TEXT, params TEXT, step TEXT, triggered_by TEXT, detail TEXT, PRIMARY KEY (id));
INSERT INTO "open_runs" VALUES(903941509423110,903941509423110,0,6,1,1,0,1,1,1,1,0,1798525645074,0,0,0,1798525645074,0,'worker','f6c3c9d88682bf0c',NULL,NULL,NULL,'token:BELFRY_ADMIN_TOKEN',NULL);
CREATE TABLE outbox (channel TEXT, job_id INTEGER NOT NULL, status INTEGER NOT NULL, job TEXT, since_ms INTEGER NOT NULL, at_ms INTEGER NOT NULL, place INTEGER NOT NULL, app_id INTEGER NOT NULL, kind INTEGER NOT NULL, reason INTEGER NOT NULL, run_id INTEGER NOT NULL, due_ms INTEGER NOT NULL, noticed_ms INTEGER NOT NULL, PRIMARY KEY (channel, job_id, status));
CREATE TABLE partitions (id INTEGER NOT NULL, owner TEXT, epoch INTEGER NOT NULL, seq INTEGER NOT NULL, high_tick INTEGER NOT NULL, PRIMARY KEY (id));
INSERT INTO "partitions" VALUES(0,NULL,2,0,0);
INSERT INTO "partitions" VALUES(1,NULL,2,3,14124086047169);
INSERT INTO "partitions" VALUES(2,NULL,2,0,0);
INSERT INTO "partitions" VALUES(3,NULL,2,1,0);
INSERT INTO "partitions" VALUES(4,NULL,2,3,14124086063104);
INSERT INTO "partitions" VALUES(5,NULL,2,4,14124086078016);
INSERT INTO "partitions" VALUES(6,NULL,2,1,14124086084736);
INSERT INTO "partitions" VALUES(7,NULL,2,5,14124086078016);
INSERT INTO "partitions" VALUES(8,NULL,2,0,0);
INSERT INTO "partitions" VALUES(9,NULL,2,0,0);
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
CREATE TABLE principals (kind INTEGER NOT NULL, name TEXT, hash TEXT, roles TEXT, created_by TEXT, created_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL, PRIMARY KEY (kind, name));
INSERT INTO "principals" VALUES(0,'admin','$argon2id$v=19$m=19456,t=2,p=1$cj+6U6YH/7BNacny2DtuNA$UXOVpQ63FIwlz0hoySmEhPcaSiyDcIVsO06IBtG3Jlk','{"*":"admin"}','node:start',1798525642081,0);
INSERT INTO "principals" VALUES(0,'ann','$argon2id$v=19$m=19456,t=2,p=1$A3sclFEiCb2RR10ptDOTaw$CDZvkFAkFHwe9cQH1/8sfPIbx4LF9kafkdPk6c+5F0c','{"shop":"editor"}','token:BELFRY_ADMIN_TOKEN',1798525644003,0);
INSERT INTO "principals" VALUES(1,'ci','2543d64573324f36c90fd7a4b5945fabab19418ce7d9ffb4f2349e831f160e91','{"*":"viewer"}','token:BELFRY_ADMIN_TOKEN',1798525644271,0);
CREATE TABLE run_counts (start_ms INTEGER NOT NULL, app_id INTEGER NOT NULL, state INTEGER NOT NULL, node TEXT, runs INTEGER NOT NULL, lateness_count INTEGER NOT NULL, lateness_sum_ms INTEGER NOT NULL, lateness_max_ms INTEGER NOT NULL, duration_count INTEGER NOT NULL, duration_sum_ms INTEGER NOT NULL, duration_max_ms INTEGER NOT NULL, PRIMARY KEY (start_ms, app_id, state, node)) WITHOUT ROWID;
INSERT INTO "run_counts" VALUES(1798524000000,1,2,'8f1c47a7-ed55-4beb-bf46-3a4a08e9cdad',5,0,0,0,5,210,192);
INSERT INTO "run_counts" VALUES(1798524000000,1,3,'8f1c47a7-ed55-4beb-bf46-3a4a08e9cdad',2,0,0,0,2,16,14);
CREATE TABLE run_index_lists (segment INTEGER NOT NULL, bucket INTEGER NOT NULL, lists BLOB, PRIMARY KEY (segment, bucket));
CREATE TABLE run_index_log (id INTEGER PRIMARY KEY AUTOINCREMENT, runs INTEGER NOT NULL, growth INTEGER NOT NULL, entries BLOB);
INSERT INTO "run_index_log" VALUES(1,2,2,X'82C0E386A9889B03020298F87104000098CB9AB30D80010000000082C0E386A9889B030000');
INSERT INTO "run_index_log" VALUES(2,2,2,X'8880E087A9889B03080298F871068880C387A9889B030098CB9AB30DFFFF1C000000008780C387A9889B030000');
INSERT INTO "run_index_log" VALUES(3,1,1,X'8A809788A9889B030A0298F87104008E808D88A9889B0398CB9AB30D');
INSERT INTO "run_index_log" VALUES(4,1,1,X'8AC0D488A9889B030A0298F87104008E808D88A9889B0398CB9AB30D');
INSERT INTO "run_index_log" VALUES(5,1,1,X'8E808D88A9889B030E020004000098CB9AB30D');
CREATE TABLE run_index_segments (id INTEGER PRIMARY KEY AUTOINCREMENT, low_id INTEGER NOT NULL, high_id INTEGER NOT NULL, first_second INTEGER NOT NULL, last_second INTEGER NOT NULL);
CREATE TABLE sessions (hash TEXT, user_name TEXT, created_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL, PRIMARY KEY (hash));
CREATE TABLE tombstones (kind INTEGER NOT NULL, id INTEGER NOT NULL, name TEXT, revision INTEGER NOT NULL, PRIMARY KEY (kind, id)) WITHOUT ROWID;
CREATE TABLE unreadable_jobs (job_id INTEGER NOT NULL, revision INTEGER NOT NULL, node TEXT, cause TEXT, PRIMARY KEY (job_id));
CREATE INDEX definitions_index_1 ON definitions (kind, id);
CREATE UNIQUE INDEX jobs_index_1 ON jobs (name);
CREATE INDEX jobs_index_2 ON jobs (revision, partition_id);
CREATE INDEX jobs_index_3 ON jobs (app_id, is_workflow, pause_from_ms, pause_until_ms);
CREATE INDEX job_references_index_1 ON job_references (job_id);
CREATE INDEX tombstones_index_1 ON tombstones (revision);
CREATE INDEX run_index_segments_index_1 ON run_index_segments (high_id);
CREATE INDEX principals_index_1 ON principals (hash);
CREATE INDEX sessions_index_1 ON sessions (user_name, created_ms);
CREATE INDEX sessions_index_2 ON sessions (expires_ms);
CREATE INDEX audit_index_1 ON audit (app, id);
CREATE INDEX audit_index_2 ON audit (name, id);
CREATE INDEX audit_index_3 ON audit (actor, id);
CREATE INDEX outbox_index_1 ON outbox (place);
CREATE INDEX heartbeats_index_1 ON heartbeats (written_ms);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('audit',19);
INSERT INTO "sqlite_sequence" VALUES('mail',10);
INSERT INTO "sqlite_sequence" VALUES('run_index_log',5);
COMMIT;
