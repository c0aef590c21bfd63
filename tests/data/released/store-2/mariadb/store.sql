CREATE TABLE `acknowledgements` (
  `job_id` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  `actor` longtext DEFAULT NULL,
  `reason` longtext DEFAULT NULL,
  `kinds` bigint(20) NOT NULL,
  `success_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `alerts` (
  `channel` varbinary(600) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  `job` longtext DEFAULT NULL,
  `since_ms` bigint(20) NOT NULL,
  `told_ms` bigint(20) NOT NULL,
  `remind_ms` bigint(20) NOT NULL,
  `recovered_ms` bigint(20) NOT NULL,
  `told_levels` bigint(20) NOT NULL,
  `episodes` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `kind` bigint(20) NOT NULL,
  `reason` bigint(20) NOT NULL,
  `run_id` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `noticed_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`channel`,`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `audit` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `at_ms` bigint(20) NOT NULL,
  `actor` varbinary(600) DEFAULT NULL,
  `action` longtext DEFAULT NULL,
  `kind` longtext DEFAULT NULL,
  `name` varbinary(600) DEFAULT NULL,
  `app` varbinary(600) DEFAULT NULL,
  `fields` longtext DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `audit_index_1` (`app`,`id`),
  KEY `audit_index_2` (`name`,`id`),
  KEY `audit_index_3` (`actor`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=28 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO audit VALUES (1, 1798768486790, X'6e6f64653a7374617274', 'create', 'user', X'61646d696e', NULL, '[{\"field\":\"roles\",\"before\":null,\"after\":{\"*\":\"admin\"}}]');
INSERT INTO audit VALUES (2, 1798768486949, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'app', X'73686f70', X'73686f70', '[{\"field\":\"name\",\"before\":null,\"after\":\"shop\"},{\"field\":\"auth\",\"before\":null,\"after\":\"token\"},{\"field\":\"token\",\"before\":null,\"after\":\"********\",\"secret\":true},{\"field\":\"lost_after\",\"before\":null,\"after\":\"1d\"}]');
INSERT INTO audit VALUES (3, 1798768486960, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'secret', X'73686f702f4b4559', X'73686f70', NULL);
INSERT INTO audit VALUES (4, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'channel', X'686f6f6b', NULL, '[{\"field\":\"name\",\"before\":null,\"after\":\"hook\"},{\"field\":\"type\",\"before\":null,\"after\":\"webhook\"},{\"field\":\"url\",\"before\":null,\"after\":\"********\",\"secret\":true}]');
INSERT INTO audit VALUES (5, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'calendar', X'776f726b', NULL, '[{\"field\":\"name\",\"before\":null,\"after\":\"work\"},{\"field\":\"weekdays\",\"before\":null,\"after\":[\"mon\",\"tue\"]},{\"field\":\"exclude\",\"before\":null,\"after\":[\"2099-01-01\"]}]');
INSERT INTO audit VALUES (6, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f657870697265', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"expire\"},{\"field\":\"hook.secret\",\"before\":null,\"after\":\"********\",\"secret\":true},{\"field\":\"hook.verify\",\"before\":null,\"after\":\"bearer\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"handler\",\"before\":null,\"after\":\"succeed\"},{\"field\":\"params\",\"before\":null,\"after\":\"{{inputs.order}} {{secret.KEY}}\"},{\"field\":\"inputs.order\",\"before\":null,\"after\":\"\"}]');
INSERT INTO audit VALUES (7, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f7365727665', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"serve\"},{\"field\":\"resident\",\"before\":null,\"after\":true},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"paused\",\"before\":null,\"after\":true},{\"field\":\"image\",\"before\":null,\"after\":\"registry.example.com/shop:1\"}]');
INSERT INTO audit VALUES (8, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f636c6f7365', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"close\"},{\"field\":\"cron\",\"before\":null,\"after\":\"0 0 2 * * ? 2099\"},{\"field\":\"zone\",\"before\":null,\"after\":\"Asia/Shanghai\"},{\"field\":\"calendar\",\"before\":null,\"after\":\"work\"},{\"field\":\"handler\",\"before\":null,\"after\":\"succeed\"},{\"field\":\"params\",\"before\":null,\"after\":\"账单\"},{\"field\":\"shards.count\",\"before\":null,\"after\":2},{\"field\":\"shards.params\",\"before\":null,\"after\":[\"north\",\"south\"]}]');
INSERT INTO audit VALUES (9, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f6261636b7570', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"backup\"},{\"field\":\"tags\",\"before\":null,\"after\":[\"nightly\"]},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"paused\",\"before\":null,\"after\":true},{\"field\":\"script.language\",\"before\":null,\"after\":\"shell\"},{\"field\":\"script.source\",\"before\":null,\"after\":\"echo \'it\'\"},{\"field\":\"env.API_KEY\",\"before\":null,\"after\":\"********\",\"secret\":true},{\"field\":\"alert\",\"before\":null,\"after\":[\"hook\"]}]');
INSERT INTO audit VALUES (10, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f736574746c65', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"settle\"},{\"field\":\"cron\",\"before\":null,\"after\":\"0 0 2 * * ? 2099\"},{\"field\":\"cron_dialect\",\"before\":null,\"after\":\"quartz\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"calendar\",\"before\":null,\"after\":\"work\"},{\"field\":\"calendar_roll\",\"before\":null,\"after\":\"next\"},{\"field\":\"command\",\"before\":null,\"after\":[\"settle\"]},{\"field\":\"env.DATABASE\",\"before\":null,\"after\":\"********\",\"secret\":true},{\"field\":\"secret_keys\",\"before\":null,\"after\":[\"env.DATABASE\"]},{\"field\":\"when_cut_off\",\"before\":null,\"after\":\"continue\"}]');
INSERT INTO audit VALUES (11, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f666c616b79', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"flaky\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"handler\",\"before\":null,\"after\":\"fail\"},{\"field\":\"retries\",\"before\":null,\"after\":1},{\"field\":\"retry_delay\",\"before\":null,\"after\":\"1ms\"}]');
INSERT INTO audit VALUES (12, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f6669727374', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"first\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"handler\",\"before\":null,\"after\":\"succeed\"}]');
INSERT INTO audit VALUES (13, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f6c6f6e67', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"long\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"handler\",\"before\":null,\"after\":\"hold\"}]');
INSERT INTO audit VALUES (14, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'workflow', X'73686f702f666c6f77', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"flow\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"steps\",\"before\":null,\"after\":[{\"job\":\"shop/first\",\"name\":\"first\"},{\"job\":\"shop/first\",\"name\":\"again\",\"needs\":[\"first\"]}]}]');
INSERT INTO audit VALUES (15, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'workflow', X'73686f702f6c6f6164', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"load\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"steps\",\"before\":null,\"after\":[{\"job\":\"shop/split\",\"name\":\"split\",\"command\":[\"split\"]},{\"job\":\"shop/part\",\"name\":\"part\",\"needs\":[\"split\"],\"for_each\":\"split.files\",\"max_parallel\":2,\"command\":[\"load\"]}]}]');
INSERT INTO audit VALUES (16, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f73706c6974', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"split\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"command\",\"before\":null,\"after\":[\"split\"]}]');
INSERT INTO audit VALUES (17, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f70617274', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"part\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"command\",\"before\":null,\"after\":[\"load\"]}]');
INSERT INTO audit VALUES (18, 1798768487005, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'group', X'7374616666', NULL, '[{\"field\":\"roles\",\"before\":null,\"after\":{\"shop\":\"viewer\"}}]');
INSERT INTO audit VALUES (19, 1798768487048, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f657870697265', X'73686f70', '[{\"field\":\"at\",\"before\":null,\"after\":\"2099-01-01T00:00:00Z\"},{\"field\":\"key\",\"before\":null,\"after\":\"order-17\"},{\"field\":\"inputs\",\"before\":null,\"after\":{\"order\":\"17\"}},{\"field\":\"run\",\"before\":null,\"after\":904936190164993}]');
INSERT INTO audit VALUES (20, 1798768487057, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'token', X'73686f70', NULL, '[{\"field\":\"jobs\",\"before\":null,\"after\":[\"shop/expire\"]}]');
INSERT INTO audit VALUES (21, 1798768487062, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'update', 'job', X'73686f702f6669727374', X'73686f70', '[{\"field\":\"description\",\"before\":null,\"after\":\"The second version\"}]');
INSERT INTO audit VALUES (22, 1798768487070, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'user', X'616e6e', NULL, '[{\"field\":\"roles\",\"before\":null,\"after\":{\"shop\":\"editor\"}}]');
INSERT INTO audit VALUES (23, 1798768487103, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'token', X'6369', NULL, '[{\"field\":\"roles\",\"before\":null,\"after\":{\"*\":\"viewer\"}}]');
INSERT INTO audit VALUES (24, 1798768487110, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f636c6f7365', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":904936190418947}]');
INSERT INTO audit VALUES (25, 1798768487123, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f666c616b79', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":904936190468102}]');
INSERT INTO audit VALUES (26, 1798768487148, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f666c6f77', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":904936190566409}]');
INSERT INTO audit VALUES (27, 1798768487190, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f6c6f6e67', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":904936190738440}]');
CREATE TABLE `belfry` (
  `name` varbinary(600) NOT NULL,
  `number` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO belfry VALUES (X'63616c656e646172735f7265766973696f6e', 3);
INSERT INTO belfry VALUES (X'666f726d6174', 2);
INSERT INTO belfry VALUES (X'696e64657865645f686973746f72795f726f7773', 0);
INSERT INTO belfry VALUES (X'6c6173745f6170705f6964', 1);
INSERT INTO belfry VALUES (X'6c6173745f6a6f625f6964', 12);
INSERT INTO belfry VALUES (X'726574656e74696f6e5f6c6561705f6d73', 0);
INSERT INTO belfry VALUES (X'726574656e74696f6e5f6c6561705f73696e63655f6d73', 0);
INSERT INTO belfry VALUES (X'726574656e74696f6e5f6e6f775f6d73', 1798768486841);
INSERT INTO belfry VALUES (X'7265766973696f6e', 4);
INSERT INTO belfry VALUES (X'746172676574735f7265766973696f6e', 3);
CREATE TABLE `commits` (
  `node` varbinary(600) NOT NULL,
  `batch` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`node`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO commits VALUES (X'', 1439394278, 1798768486836);
INSERT INTO commits VALUES (X'32653335646364322d626331332d346431352d623533352d366231306533323639336362', 32, 1798768487194);
CREATE TABLE `definitions` (
  `kind` bigint(20) NOT NULL,
  `name` varbinary(600) NOT NULL,
  `id` bigint(20) NOT NULL,
  `version` bigint(20) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `mark` varbinary(600) DEFAULT NULL,
  `spec` longtext DEFAULT NULL,
  PRIMARY KEY (`kind`,`name`),
  KEY `definitions_index_1` (`kind`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO definitions VALUES (0, X'73686f70', 1, 1, 2, NULL, '{\"name\":\"shop\",\"id\":1,\"auth\":\"token\",\"token\":\"a-token-for-tests-only\",\"lost_after\":\"1d\",\"secrets\":[{\"name\":\"KEY\",\"value\":\"a-secret-for-tests-only\",\"version\":1,\"changed_ms\":1798768486960,\"changed_by\":\"token:BELFRY_ADMIN_TOKEN\"}]}');
INSERT INTO definitions VALUES (2, X'686f6f6b', 0, 1, 3, NULL, '{\"name\":\"hook\",\"type\":\"webhook\",\"url\":\"https://hooks.invalid/belfry\"}');
INSERT INTO definitions VALUES (3, X'776f726b', 0, 1, 3, NULL, '{\"name\":\"work\",\"weekdays\":[\"mon\",\"tue\"],\"exclude\":[\"2099-01-01\"]}');
CREATE TABLE `delayed_runs` (
  `id` bigint(20) NOT NULL,
  `firing` bigint(20) NOT NULL,
  `parent` bigint(20) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `job_version` bigint(20) NOT NULL,
  `shard` bigint(20) NOT NULL,
  `shard_count` bigint(20) NOT NULL,
  `attempt` bigint(20) NOT NULL,
  `state` bigint(20) NOT NULL,
  `cause` bigint(20) NOT NULL,
  `reason` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `due_until_ms` bigint(20) NOT NULL,
  `instants` bigint(20) NOT NULL,
  `not_before_ms` bigint(20) NOT NULL,
  `started_ms` bigint(20) NOT NULL,
  `ended_ms` bigint(20) NOT NULL,
  `executor` longtext DEFAULT NULL,
  `incarnation` longtext DEFAULT NULL,
  `message` longtext DEFAULT NULL,
  `params` longtext DEFAULT NULL,
  `step` longtext DEFAULT NULL,
  `triggered_by` longtext DEFAULT NULL,
  `detail` longtext DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `delayed_runs_index_1` (`job_id`,`due_ms`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO delayed_runs VALUES (904936190164993, 904936190164993, 0, 1, 1, 1, 0, 1, 1, 0, 1, 5, 4070908800000, 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', '{\"inputs\":{\"order\":\"17\"},\"key\":\"order-17\"}');
CREATE TABLE `discovered` (
  `app_id` bigint(20) NOT NULL,
  `service` longtext DEFAULT NULL,
  `executors` longtext DEFAULT NULL,
  PRIMARY KEY (`app_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `drains` (
  `executor` varbinary(600) NOT NULL,
  PRIMARY KEY (`executor`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `firing_keys` (
  `firing` bigint(20) NOT NULL,
  `name` varbinary(600) DEFAULT NULL,
  `digest` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `ended_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`firing`),
  KEY `firing_keys_index_1` (`name`),
  KEY `firing_keys_index_2` (`ended_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO firing_keys VALUES (904936190164993, X'312f6f726465722d3137', 10458209575456, 4070908800000, 0);
CREATE TABLE `heartbeats` (
  `id` varbinary(600) NOT NULL,
  `node` varbinary(600) DEFAULT NULL,
  `written_ms` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `executor` longtext DEFAULT NULL,
  `presence` bigint(20) NOT NULL,
  `beat_order` bigint(20) NOT NULL,
  `seen_ms` bigint(20) NOT NULL,
  `fresh_until_ms` bigint(20) NOT NULL,
  `abilities` longtext DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `heartbeats_index_1` (`written_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO heartbeats VALUES (X'32653335646364322d626331332d346431352d623533352d3662313065333236393363622031206c696e6b3a30336535643263633235646333613739', X'32653335646364322d626331332d346431352d623533352d366231306533323639336362', 1798768487240, 1, '{\"app_id\":1,\"name\":\"worker\",\"kind\":\"linked\",\"source\":\"registered\",\"incarnation\":\"03e5d2cc25dc3a79\",\"capacity\":1000,\"handlers\":[\"succeed\",\"fail\",\"hold\",\"vanish\"],\"runs_scripts\":true,\"draining\":false,\"token_mark\":1363452199}', 1, 1798768487197, 1798768487197, 1798768491197, 'scripts commands');
CREATE TABLE `history` (
  `id` bigint(20) NOT NULL,
  `firing` bigint(20) NOT NULL,
  `parent` bigint(20) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `job_version` bigint(20) NOT NULL,
  `shard` bigint(20) NOT NULL,
  `shard_count` bigint(20) NOT NULL,
  `attempt` bigint(20) NOT NULL,
  `state` bigint(20) NOT NULL,
  `cause` bigint(20) NOT NULL,
  `reason` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `due_until_ms` bigint(20) NOT NULL,
  `instants` bigint(20) NOT NULL,
  `not_before_ms` bigint(20) NOT NULL,
  `started_ms` bigint(20) NOT NULL,
  `ended_ms` bigint(20) NOT NULL,
  `executor` longtext DEFAULT NULL,
  `incarnation` longtext DEFAULT NULL,
  `message` longtext DEFAULT NULL,
  `params` longtext DEFAULT NULL,
  `step` longtext DEFAULT NULL,
  `triggered_by` longtext DEFAULT NULL,
  `detail` longtext DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO history VALUES (904936190418947, 904936190418947, 0, 3, 1, 1, 0, 2, 1, 2, 1, 0, 1798768487114, 0, 0, 0, 1798768487117, 1798768487119, 'worker', '03e5d2cc25dc3a79', '账单', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (904936190419011, 904936190418947, 0, 3, 1, 1, 1, 2, 1, 2, 1, 0, 1798768487114, 0, 0, 0, 1798768487118, 1798768487119, 'worker', '03e5d2cc25dc3a79', '账单', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (904936190468102, 904936190468102, 0, 6, 1, 1, 0, 1, 1, 3, 1, 0, 1798768487126, 0, 0, 0, 1798768487131, 1798768487131, 'worker', '03e5d2cc25dc3a79', 'failed on purpose', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (904936190492678, 904936190468102, 0, 6, 1, 1, 0, 1, 2, 3, 1, 0, 1798768487126, 0, 0, 1798768487133, 1798768487137, 1798768487137, 'worker', '03e5d2cc25dc3a79', 'failed on purpose', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (904936190566409, 904936190566409, 0, 9, 1, 1, 0, 1, 1, 2, 1, 0, 1798768487150, 0, 0, 0, 1798768487150, 1798768487175, NULL, NULL, NULL, NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', '{\"steps\":[{\"name\":\"first\",\"job\":\"shop/first\",\"state\":\"succeeded\",\"needs\":[],\"when\":\"success\",\"firing\":904936190586887},{\"name\":\"again\",\"job\":\"shop/first\",\"state\":\"succeeded\",\"needs\":[\"first\"],\"when\":\"success\",\"firing\":904936190636039}]}');
INSERT INTO history VALUES (904936190586887, 904936190586887, 904936190566409, 7, 1, 2, 0, 1, 1, 2, 4, 0, 1798768487150, 0, 0, 0, 1798768487159, 1798768487159, 'worker', '03e5d2cc25dc3a79', NULL, NULL, 'first', NULL, NULL);
INSERT INTO history VALUES (904936190636039, 904936190636039, 904936190566409, 7, 1, 2, 0, 1, 1, 2, 4, 0, 1798768487150, 0, 0, 0, 1798768487170, 1798768487171, 'worker', '03e5d2cc25dc3a79', NULL, NULL, 'again', NULL, '{\"needs\":{\"first\":\"\"}}');
CREATE TABLE `job_references` (
  `kind` bigint(20) NOT NULL,
  `name` varbinary(600) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`name`,`job_id`),
  KEY `job_references_index_1` (`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO job_references VALUES (1, X'73686f702f6669727374', 9);
INSERT INTO job_references VALUES (1, X'73686f702f70617274', 10);
INSERT INTO job_references VALUES (1, X'73686f702f73706c6974', 10);
INSERT INTO job_references VALUES (2, X'686f6f6b', 4);
INSERT INTO job_references VALUES (3, X'776f726b', 3);
INSERT INTO job_references VALUES (3, X'776f726b', 5);
INSERT INTO job_references VALUES (100, X'73686f702f4b4559', 1);
CREATE TABLE `job_states` (
  `job_id` bigint(20) NOT NULL,
  `partition_id` bigint(20) NOT NULL,
  `cursor_ms` bigint(20) NOT NULL,
  `next_ms` bigint(20) NOT NULL,
  `last_firing` bigint(20) NOT NULL,
  `last_ended_ms` bigint(20) NOT NULL,
  `last_success_ms` bigint(20) NOT NULL,
  `recent` bigint(20) NOT NULL,
  `failing` bigint(20) NOT NULL,
  `detail` longtext DEFAULT NULL,
  PRIMARY KEY (`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO job_states VALUES (3, 3, 1798768487004, 4070887200000, 904936190418947, 1798768487119, 1798768487119, 2, 0, '{\"shards\":[\"worker\",\"worker\"]}');
INSERT INTO job_states VALUES (5, 5, 1798768487004, 4071261600000, 0, 0, 0, 0, 0, NULL);
INSERT INTO job_states VALUES (6, 6, 1798768487004, 0, 904936190468102, 1798768487138, 0, 3, 1, '{\"trouble\":\"failed\"}');
INSERT INTO job_states VALUES (7, 7, 1798768487004, 0, 904936190636039, 1798768487171, 1798768487171, 34, 0, NULL);
INSERT INTO job_states VALUES (9, 9, 1798768487004, 0, 904936190566409, 1798768487175, 1798768487175, 2, 0, NULL);
CREATE TABLE `job_versions` (
  `job_id` bigint(20) NOT NULL,
  `version` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  `changed_by` longtext DEFAULT NULL,
  `spec` longtext DEFAULT NULL,
  PRIMARY KEY (`job_id`,`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO job_versions VALUES (1, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":1,\"app_id\":1,\"partition\":1,\"app\":\"shop\",\"name\":\"expire\",\"hook\":{\"secret\":\"for-tests-only\",\"verify\":\"bearer\"},\"zone\":\"UTC\",\"handler\":\"succeed\",\"params\":\"{{inputs.order}} {{secret.KEY}}\",\"inputs\":{\"order\":\"\"},\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"names_values\":true}');
INSERT INTO job_versions VALUES (2, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":2,\"app_id\":1,\"partition\":2,\"app\":\"shop\",\"name\":\"serve\",\"resident\":true,\"zone\":\"UTC\",\"paused\":true,\"image\":\"registry.example.com/shop:1\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"pause\":{\"from_ms\":1798768487005,\"by\":\"token:BELFRY_ADMIN_TOKEN\"}}');
INSERT INTO job_versions VALUES (3, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":3,\"app_id\":1,\"partition\":3,\"app\":\"shop\",\"name\":\"close\",\"cron\":\"0 0 2 * * ? 2099\",\"zone\":\"Asia/Shanghai\",\"calendar\":\"work\",\"handler\":\"succeed\",\"params\":\"账单\",\"shards\":{\"count\":2,\"params\":[\"north\",\"south\"]},\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (4, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":4,\"app_id\":1,\"partition\":4,\"app\":\"shop\",\"name\":\"backup\",\"tags\":[\"nightly\"],\"zone\":\"UTC\",\"paused\":true,\"script\":{\"language\":\"shell\",\"source\":\"echo \'it\'\",\"changed_ms\":1798768487005},\"env\":{\"API_KEY\":\"hidden\"},\"alert\":[\"hook\"],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"pause\":{\"from_ms\":1798768487005,\"by\":\"token:BELFRY_ADMIN_TOKEN\"}}');
INSERT INTO job_versions VALUES (5, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":5,\"app_id\":1,\"partition\":5,\"app\":\"shop\",\"name\":\"settle\",\"cron\":\"0 0 2 * * ? 2099\",\"cron_dialect\":\"quartz\",\"zone\":\"UTC\",\"calendar\":\"work\",\"calendar_roll\":\"next\",\"command\":[\"settle\"],\"env\":{\"DATABASE\":\"hidden\"},\"secret_keys\":[\"env.DATABASE\"],\"when_cut_off\":\"continue\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (6, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":6,\"app_id\":1,\"partition\":6,\"app\":\"shop\",\"name\":\"flaky\",\"zone\":\"UTC\",\"handler\":\"fail\",\"retries\":1,\"retry_delay\":\"1ms\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (7, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":7,\"app_id\":1,\"partition\":7,\"app\":\"shop\",\"name\":\"first\",\"zone\":\"UTC\",\"handler\":\"succeed\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (7, 2, 1798768487062, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":7,\"app_id\":1,\"partition\":7,\"app\":\"shop\",\"name\":\"first\",\"description\":\"The second version\",\"zone\":\"UTC\",\"handler\":\"succeed\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (8, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":8,\"app_id\":1,\"partition\":8,\"app\":\"shop\",\"name\":\"long\",\"zone\":\"UTC\",\"handler\":\"hold\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (9, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":9,\"app_id\":1,\"partition\":9,\"app\":\"shop\",\"name\":\"flow\",\"zone\":\"UTC\",\"steps\":[{\"job\":\"shop/first\",\"name\":\"first\"},{\"job\":\"shop/first\",\"name\":\"again\",\"needs\":[\"first\"]}],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (10, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":10,\"app_id\":1,\"partition\":10,\"app\":\"shop\",\"name\":\"load\",\"zone\":\"UTC\",\"steps\":[{\"job\":\"shop/split\",\"name\":\"split\",\"command\":[\"split\"]},{\"job\":\"shop/part\",\"name\":\"part\",\"needs\":[\"split\"],\"for_each\":\"split.files\",\"max_parallel\":2,\"command\":[\"load\"]}],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO job_versions VALUES (11, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":11,\"app_id\":1,\"partition\":11,\"app\":\"shop\",\"name\":\"split\",\"zone\":\"UTC\",\"command\":[\"split\"],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"workflow\":\"load\"}');
INSERT INTO job_versions VALUES (12, 1, 1798768487005, 'token:BELFRY_ADMIN_TOKEN', '{\"id\":12,\"app_id\":1,\"partition\":12,\"app\":\"shop\",\"name\":\"part\",\"zone\":\"UTC\",\"command\":[\"load\"],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"workflow\":\"load\"}');
CREATE TABLE `jobs` (
  `id` bigint(20) NOT NULL,
  `name` varbinary(600) DEFAULT NULL,
  `app_id` bigint(20) NOT NULL,
  `partition_id` bigint(20) NOT NULL,
  `version` bigint(20) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `is_workflow` bigint(20) NOT NULL,
  `pause_from_ms` bigint(20) NOT NULL,
  `pause_until_ms` bigint(20) NOT NULL,
  `mark` varbinary(600) DEFAULT NULL,
  `owner` longtext DEFAULT NULL,
  `tags` longtext DEFAULT NULL,
  `words` longtext DEFAULT NULL,
  `spec` longtext DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `jobs_index_1` (`name`),
  KEY `jobs_index_2` (`revision`,`partition_id`),
  KEY `jobs_index_3` (`app_id`,`is_workflow`,`pause_from_ms`,`pause_until_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO jobs VALUES (1, X'73686f702f657870697265', 1, 1, 1, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/expire\nsucceed\n', '{\"id\":1,\"app_id\":1,\"partition\":1,\"app\":\"shop\",\"name\":\"expire\",\"hook\":{\"secret\":\"for-tests-only\",\"verify\":\"bearer\"},\"zone\":\"UTC\",\"handler\":\"succeed\",\"params\":\"{{inputs.order}} {{secret.KEY}}\",\"inputs\":{\"order\":\"\"},\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"names_values\":true}');
INSERT INTO jobs VALUES (2, X'73686f702f7365727665', 1, 2, 1, 3, 0, 1798768487005, 9223372036854775807, NULL, NULL, NULL, '\nshop/serve\n', '{\"id\":2,\"app_id\":1,\"partition\":2,\"app\":\"shop\",\"name\":\"serve\",\"resident\":true,\"zone\":\"UTC\",\"paused\":true,\"image\":\"registry.example.com/shop:1\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"pause\":{\"from_ms\":1798768487005,\"by\":\"token:BELFRY_ADMIN_TOKEN\"}}');
INSERT INTO jobs VALUES (3, X'73686f702f636c6f7365', 1, 3, 1, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/close\nsucceed\n', '{\"id\":3,\"app_id\":1,\"partition\":3,\"app\":\"shop\",\"name\":\"close\",\"cron\":\"0 0 2 * * ? 2099\",\"zone\":\"Asia/Shanghai\",\"calendar\":\"work\",\"handler\":\"succeed\",\"params\":\"账单\",\"shards\":{\"count\":2,\"params\":[\"north\",\"south\"]},\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO jobs VALUES (4, X'73686f702f6261636b7570', 1, 4, 1, 3, 0, 1798768487005, 9223372036854775807, NULL, NULL, '\nnightly\n', '\nshop/backup\nnightly\n', '{\"id\":4,\"app_id\":1,\"partition\":4,\"app\":\"shop\",\"name\":\"backup\",\"tags\":[\"nightly\"],\"zone\":\"UTC\",\"paused\":true,\"script\":{\"language\":\"shell\",\"source\":\"echo \'it\'\",\"changed_ms\":1798768487005},\"env\":{\"API_KEY\":\"hidden\"},\"alert\":[\"hook\"],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"pause\":{\"from_ms\":1798768487005,\"by\":\"token:BELFRY_ADMIN_TOKEN\"}}');
INSERT INTO jobs VALUES (5, X'73686f702f736574746c65', 1, 5, 1, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/settle\n', '{\"id\":5,\"app_id\":1,\"partition\":5,\"app\":\"shop\",\"name\":\"settle\",\"cron\":\"0 0 2 * * ? 2099\",\"cron_dialect\":\"quartz\",\"zone\":\"UTC\",\"calendar\":\"work\",\"calendar_roll\":\"next\",\"command\":[\"settle\"],\"env\":{\"DATABASE\":\"hidden\"},\"secret_keys\":[\"env.DATABASE\"],\"when_cut_off\":\"continue\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO jobs VALUES (6, X'73686f702f666c616b79', 1, 6, 1, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/flaky\nfail\n', '{\"id\":6,\"app_id\":1,\"partition\":6,\"app\":\"shop\",\"name\":\"flaky\",\"zone\":\"UTC\",\"handler\":\"fail\",\"retries\":1,\"retry_delay\":\"1ms\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO jobs VALUES (7, X'73686f702f6669727374', 1, 7, 2, 4, 0, 0, 0, NULL, NULL, NULL, '\nshop/first\nsucceed\nthe second version\n', '{\"id\":7,\"app_id\":1,\"partition\":7,\"app\":\"shop\",\"name\":\"first\",\"description\":\"The second version\",\"zone\":\"UTC\",\"handler\":\"succeed\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO jobs VALUES (8, X'73686f702f6c6f6e67', 1, 8, 1, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/long\nhold\n', '{\"id\":8,\"app_id\":1,\"partition\":8,\"app\":\"shop\",\"name\":\"long\",\"zone\":\"UTC\",\"handler\":\"hold\",\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO jobs VALUES (9, X'73686f702f666c6f77', 1, 9, 1, 3, 1, 0, 0, NULL, NULL, NULL, '\nshop/flow\n', '{\"id\":9,\"app_id\":1,\"partition\":9,\"app\":\"shop\",\"name\":\"flow\",\"zone\":\"UTC\",\"steps\":[{\"job\":\"shop/first\",\"name\":\"first\"},{\"job\":\"shop/first\",\"name\":\"again\",\"needs\":[\"first\"]}],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO jobs VALUES (10, X'73686f702f6c6f6164', 1, 10, 1, 3, 1, 0, 0, NULL, NULL, NULL, '\nshop/load\n', '{\"id\":10,\"app_id\":1,\"partition\":10,\"app\":\"shop\",\"name\":\"load\",\"zone\":\"UTC\",\"steps\":[{\"job\":\"shop/split\",\"name\":\"split\",\"command\":[\"split\"]},{\"job\":\"shop/part\",\"name\":\"part\",\"needs\":[\"split\"],\"for_each\":\"split.files\",\"max_parallel\":2,\"command\":[\"load\"]}],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005}');
INSERT INTO jobs VALUES (11, X'73686f702f73706c6974', 1, 11, 1, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/split\n', '{\"id\":11,\"app_id\":1,\"partition\":11,\"app\":\"shop\",\"name\":\"split\",\"zone\":\"UTC\",\"command\":[\"split\"],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"workflow\":\"load\"}');
INSERT INTO jobs VALUES (12, X'73686f702f70617274', 1, 12, 1, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/part\n', '{\"id\":12,\"app_id\":1,\"partition\":12,\"app\":\"shop\",\"name\":\"part\",\"zone\":\"UTC\",\"command\":[\"load\"],\"created_ms\":1798768487005,\"scheduled_ms\":1798768487005,\"workflow\":\"load\"}');
CREATE TABLE `mail` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` bigint(20) NOT NULL,
  `partition_id` bigint(20) NOT NULL,
  `addressee` varbinary(600) DEFAULT NULL,
  `posted_ms` bigint(20) NOT NULL,
  `body` longtext DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=12 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `memberships` (
  `user_name` varbinary(600) NOT NULL,
  `method` varbinary(600) DEFAULT NULL,
  `group_names` longtext DEFAULT NULL,
  `proof` longtext DEFAULT NULL,
  `checked_ms` bigint(20) NOT NULL,
  `until_ms` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`user_name`),
  KEY `memberships_index_1` (`due_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `nodes` (
  `id` varbinary(600) NOT NULL,
  `name` longtext DEFAULT NULL,
  `url` longtext DEFAULT NULL,
  `version` longtext DEFAULT NULL,
  `started_ms` bigint(20) NOT NULL,
  `seen_ms` bigint(20) NOT NULL,
  `pulses` bigint(20) NOT NULL,
  `skew_ms` bigint(20) NOT NULL,
  `stopping` bigint(20) NOT NULL,
  `format` bigint(20) NOT NULL DEFAULT 0,
  `lease_ms` bigint(20) NOT NULL DEFAULT 0,
  `key_id` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `notices` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` bigint(20) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  `run_id` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `reason` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `open_runs` (
  `id` bigint(20) NOT NULL,
  `firing` bigint(20) NOT NULL,
  `parent` bigint(20) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `job_version` bigint(20) NOT NULL,
  `shard` bigint(20) NOT NULL,
  `shard_count` bigint(20) NOT NULL,
  `attempt` bigint(20) NOT NULL,
  `state` bigint(20) NOT NULL,
  `cause` bigint(20) NOT NULL,
  `reason` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `due_until_ms` bigint(20) NOT NULL,
  `instants` bigint(20) NOT NULL,
  `not_before_ms` bigint(20) NOT NULL,
  `started_ms` bigint(20) NOT NULL,
  `ended_ms` bigint(20) NOT NULL,
  `executor` longtext DEFAULT NULL,
  `incarnation` longtext DEFAULT NULL,
  `message` longtext DEFAULT NULL,
  `params` longtext DEFAULT NULL,
  `step` longtext DEFAULT NULL,
  `triggered_by` longtext DEFAULT NULL,
  `detail` longtext DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO open_runs VALUES (904936190738440, 904936190738440, 0, 8, 1, 1, 0, 1, 1, 1, 1, 0, 1798768487192, 0, 0, 0, 1798768487192, 0, 'worker', '03e5d2cc25dc3a79', NULL, NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
CREATE TABLE `outbox` (
  `channel` varbinary(600) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  `status` bigint(20) NOT NULL,
  `job` longtext DEFAULT NULL,
  `since_ms` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  `place` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `kind` bigint(20) NOT NULL,
  `reason` bigint(20) NOT NULL,
  `run_id` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  `noticed_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`channel`,`job_id`,`status`),
  KEY `outbox_index_1` (`place`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `output_chunks` (
  `run_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `first_byte` bigint(20) NOT NULL,
  `size` bigint(20) NOT NULL,
  `bytes` longblob DEFAULT NULL,
  PRIMARY KEY (`run_id`,`app_id`,`first_byte`,`size`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO output_chunks VALUES (904936190738440, 1, 0, 10, X'e5b7a5e4bd9ce4b8ad0a');
CREATE TABLE `output_progress` (
  `run_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `percent` bigint(20) NOT NULL,
  `message` longtext DEFAULT NULL,
  PRIMARY KEY (`run_id`,`app_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `output_usage` (
  `slot` bigint(20) NOT NULL,
  `bytes` bigint(20) NOT NULL,
  PRIMARY KEY (`slot`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO output_usage VALUES (1, 138);
CREATE TABLE `outputs` (
  `run_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `size` bigint(20) NOT NULL,
  `charged` bigint(20) NOT NULL,
  `written_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`run_id`,`app_id`),
  KEY `outputs_index_1` (`written_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO outputs VALUES (904936190738440, 1, 10, 138, 1798768487200);
CREATE TABLE `partitions` (
  `id` bigint(20) NOT NULL,
  `owner` varbinary(600) DEFAULT NULL,
  `epoch` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `high_tick` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO partitions VALUES (0, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (1, NULL, 2, 1, 14139627971328);
INSERT INTO partitions VALUES (2, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (3, NULL, 2, 3, 14139627975297);
INSERT INTO partitions VALUES (4, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (5, NULL, 2, 1, 0);
INSERT INTO partitions VALUES (6, NULL, 2, 4, 14139627976448);
INSERT INTO partitions VALUES (7, NULL, 2, 4, 14139627978688);
INSERT INTO partitions VALUES (8, NULL, 2, 1, 14139627980288);
INSERT INTO partitions VALUES (9, NULL, 2, 5, 14139627978688);
INSERT INTO partitions VALUES (10, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (11, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (12, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (13, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (14, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (15, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (16, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (17, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (18, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (19, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (20, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (21, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (22, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (23, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (24, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (25, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (26, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (27, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (28, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (29, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (30, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (31, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (32, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (33, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (34, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (35, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (36, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (37, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (38, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (39, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (40, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (41, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (42, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (43, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (44, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (45, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (46, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (47, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (48, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (49, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (50, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (51, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (52, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (53, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (54, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (55, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (56, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (57, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (58, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (59, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (60, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (61, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (62, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (63, NULL, 2, 0, 0);
CREATE TABLE `personal_tokens` (
  `hash` varbinary(600) NOT NULL,
  `user_name` varbinary(600) DEFAULT NULL,
  `label` longtext DEFAULT NULL,
  `created_ms` bigint(20) NOT NULL,
  `expires_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`hash`),
  KEY `personal_tokens_index_1` (`user_name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `principals` (
  `kind` bigint(20) NOT NULL,
  `name` varbinary(600) NOT NULL,
  `hash` varbinary(600) DEFAULT NULL,
  `roles` longtext DEFAULT NULL,
  `created_by` longtext DEFAULT NULL,
  `created_ms` bigint(20) NOT NULL,
  `expires_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`name`),
  KEY `principals_index_1` (`hash`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO principals VALUES (0, X'61646d696e', X'246172676f6e32696424763d3139246d3d31393435362c743d322c703d3124796374674b674961626b446e5331706f6d6f344f6941246848753731456d58774b4a686e42365053597072747144354d4859585838735362704e7836566a7a6f5245', '{\"*\":\"admin\"}', 'node:start', 1798768486790, 0);
INSERT INTO principals VALUES (0, X'616e6e', X'246172676f6e32696424763d3139246d3d31393435362c743d322c703d31244454427777634a68687776636871475770672b536f5124744d7433644b466e477374614a73374e5774644a4d636c4871725a546c6132534a6a3951326b50646b7338', '{\"shop\":\"editor\"}', 'token:BELFRY_ADMIN_TOKEN', 1798768487070, 0);
INSERT INTO principals VALUES (1, X'6369', X'33626138666135303361343361363835313937666230313531633433353137623236636531383735383532393933626533613934383537643061643465373337', '{\"*\":\"viewer\"}', 'token:BELFRY_ADMIN_TOKEN', 1798768487103, 0);
INSERT INTO principals VALUES (1, X'73686f70', X'62396362363032666433663161303235313130373863353939393037373661353563373336366563303337616630626234333630396162616339653063643435', '[{\"id\":1,\"app_id\":1,\"name\":\"shop/expire\"}]', 'token:BELFRY_ADMIN_TOKEN', 1798768487057, 0);
INSERT INTO principals VALUES (2, X'7374616666', X'', '{\"shop\":\"viewer\"}', 'token:BELFRY_ADMIN_TOKEN', 1798768487005, 0);
CREATE TABLE `run_counts` (
  `start_ms` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `state` bigint(20) NOT NULL,
  `node` varbinary(600) NOT NULL,
  `runs` bigint(20) NOT NULL,
  `lateness_count` bigint(20) NOT NULL,
  `lateness_sum_ms` bigint(20) NOT NULL,
  `lateness_max_ms` bigint(20) NOT NULL,
  `duration_count` bigint(20) NOT NULL,
  `duration_sum_ms` bigint(20) NOT NULL,
  `duration_max_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`start_ms`,`app_id`,`state`,`node`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO run_counts VALUES (1798765200000, 1, 2, X'32653335646364322d626331332d346431352d623533352d366231306533323639336362', 5, 0, 0, 0, 5, 29, 25);
INSERT INTO run_counts VALUES (1798765200000, 1, 3, X'32653335646364322d626331332d346431352d623533352d366231306533323639336362', 2, 0, 0, 0, 2, 0, 0);
CREATE TABLE `run_index_lists` (
  `segment` bigint(20) NOT NULL,
  `bucket` bigint(20) NOT NULL,
  `lists` longblob DEFAULT NULL,
  PRIMARY KEY (`segment`,`bucket`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `run_index_log` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `runs` bigint(20) NOT NULL,
  `growth` bigint(20) NOT NULL,
  `entries` longblob DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO run_index_log VALUES (1, 2, 2, X'8680e5829cc29b03060298f871040000ce9db8b30d8001000000008680e5829cc29b030000');
INSERT INTO run_index_log VALUES (2, 2, 2, X'8c80ee829cc29b030c0298f871068c80eb829cc29b0300ce9db8b30dffff02000000008b80eb829cc29b030000');
INSERT INTO run_index_log VALUES (3, 1, 1, X'8ec0f9829cc29b030e0298f87104009280f7829cc29b03ce9db8b30d');
INSERT INTO run_index_log VALUES (4, 1, 1, X'8ec0ff829cc29b030e0298f87104009280f7829cc29b03ce9db8b30d');
INSERT INTO run_index_log VALUES (5, 1, 1, X'9280f7829cc29b03120200040000ce9db8b30d');
CREATE TABLE `run_index_segments` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `low_id` bigint(20) NOT NULL,
  `high_id` bigint(20) NOT NULL,
  `first_second` bigint(20) NOT NULL,
  `last_second` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `run_index_segments_index_1` (`high_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `sessions` (
  `hash` varbinary(600) NOT NULL,
  `user_name` varbinary(600) DEFAULT NULL,
  `created_ms` bigint(20) NOT NULL,
  `expires_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`hash`),
  KEY `sessions_index_1` (`user_name`,`created_ms`),
  KEY `sessions_index_2` (`expires_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `silences` (
  `job_id` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  `actor` longtext DEFAULT NULL,
  `reason` longtext DEFAULT NULL,
  `until_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `tombstones` (
  `kind` bigint(20) NOT NULL,
  `id` bigint(20) NOT NULL,
  `name` varbinary(600) DEFAULT NULL,
  `revision` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`id`),
  KEY `tombstones_index_1` (`revision`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
CREATE TABLE `unreadable_jobs` (
  `job_id` bigint(20) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `node` varbinary(600) DEFAULT NULL,
  `cause` longtext DEFAULT NULL,
  PRIMARY KEY (`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
