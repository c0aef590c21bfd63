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
) ENGINE=InnoDB AUTO_INCREMENT=19 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO audit VALUES (1, 1798525718946, X'6e6f64653a7374617274', 'create', 'user', X'61646d696e', NULL, '[{\"field\":\"roles\",\"before\":null,\"after\":{\"*\":\"admin\"}}]');
INSERT INTO audit VALUES (2, 1798525719806, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'app', X'73686f70', X'73686f70', '[{\"field\":\"name\",\"before\":null,\"after\":\"shop\"},{\"field\":\"auth\",\"before\":null,\"after\":\"token\"},{\"field\":\"token\",\"before\":null,\"after\":\"********\",\"secret\":true},{\"field\":\"lost_after\",\"before\":null,\"after\":\"1d\"}]');
INSERT INTO audit VALUES (3, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'channel', X'686f6f6b', NULL, '[{\"field\":\"name\",\"before\":null,\"after\":\"hook\"},{\"field\":\"type\",\"before\":null,\"after\":\"webhook\"},{\"field\":\"url\",\"before\":null,\"after\":\"********\",\"secret\":true}]');
INSERT INTO audit VALUES (4, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'calendar', X'776f726b', NULL, '[{\"field\":\"name\",\"before\":null,\"after\":\"work\"},{\"field\":\"weekdays\",\"before\":null,\"after\":[\"mon\",\"tue\"]},{\"field\":\"exclude\",\"before\":null,\"after\":[\"2099-01-01\"]}]');
INSERT INTO audit VALUES (5, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f636c6f7365', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"close\"},{\"field\":\"cron\",\"before\":null,\"after\":\"0 0 2 * * ? 2099\"},{\"field\":\"zone\",\"before\":null,\"after\":\"Asia/Shanghai\"},{\"field\":\"calendar\",\"before\":null,\"after\":\"work\"},{\"field\":\"handler\",\"before\":null,\"after\":\"succeed\"},{\"field\":\"params\",\"before\":null,\"after\":\"账单\"},{\"field\":\"shards.count\",\"before\":null,\"after\":2},{\"field\":\"shards.params\",\"before\":null,\"after\":[\"north\",\"south\"]}]');
INSERT INTO audit VALUES (6, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f6261636b7570', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"backup\"},{\"field\":\"tags\",\"before\":null,\"after\":[\"nightly\"]},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"paused\",\"before\":null,\"after\":true},{\"field\":\"script.language\",\"before\":null,\"after\":\"shell\"},{\"field\":\"script.source\",\"before\":null,\"after\":\"echo \'it\'\"},{\"field\":\"env.API_KEY\",\"before\":null,\"after\":\"********\",\"secret\":true},{\"field\":\"alert\",\"before\":null,\"after\":[\"hook\"]}]');
INSERT INTO audit VALUES (7, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f736574746c65', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"settle\"},{\"field\":\"cron\",\"before\":null,\"after\":\"0 0 2 * * ? 2099\"},{\"field\":\"cron_dialect\",\"before\":null,\"after\":\"quartz\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"calendar\",\"before\":null,\"after\":\"work\"},{\"field\":\"calendar_roll\",\"before\":null,\"after\":\"next\"},{\"field\":\"command\",\"before\":null,\"after\":[\"settle\"]},{\"field\":\"env.DATABASE\",\"before\":null,\"after\":\"********\",\"secret\":true},{\"field\":\"secret_keys\",\"before\":null,\"after\":[\"env.DATABASE\"]},{\"field\":\"when_cut_off\",\"before\":null,\"after\":\"continue\"}]');
INSERT INTO audit VALUES (8, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f666c616b79', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"flaky\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"handler\",\"before\":null,\"after\":\"fail\"},{\"field\":\"retries\",\"before\":null,\"after\":1},{\"field\":\"retry_delay\",\"before\":null,\"after\":\"1ms\"}]');
INSERT INTO audit VALUES (9, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f6669727374', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"first\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"handler\",\"before\":null,\"after\":\"succeed\"}]');
INSERT INTO audit VALUES (10, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'job', X'73686f702f6c6f6e67', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"long\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"handler\",\"before\":null,\"after\":\"hold\"}]');
INSERT INTO audit VALUES (11, 1798525720922, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'workflow', X'73686f702f666c6f77', X'73686f70', '[{\"field\":\"app\",\"before\":null,\"after\":\"shop\"},{\"field\":\"name\",\"before\":null,\"after\":\"flow\"},{\"field\":\"zone\",\"before\":null,\"after\":\"UTC\"},{\"field\":\"steps\",\"before\":null,\"after\":[{\"job\":\"shop/first\",\"name\":\"first\"},{\"job\":\"shop/first\",\"name\":\"again\",\"needs\":[\"first\"]}]}]');
INSERT INTO audit VALUES (12, 1798525721546, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'update', 'job', X'73686f702f6669727374', X'73686f70', '[{\"field\":\"description\",\"before\":null,\"after\":\"The second version\"}]');
INSERT INTO audit VALUES (13, 1798525721643, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'user', X'616e6e', NULL, '[{\"field\":\"roles\",\"before\":null,\"after\":{\"shop\":\"editor\"}}]');
INSERT INTO audit VALUES (14, 1798525721974, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'create', 'token', X'6369', NULL, '[{\"field\":\"roles\",\"before\":null,\"after\":{\"*\":\"viewer\"}}]');
INSERT INTO audit VALUES (15, 1798525722100, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f636c6f7365', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":903941825073153}]');
INSERT INTO audit VALUES (16, 1798525722266, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f666c616b79', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":903941825855492}]');
INSERT INTO audit VALUES (17, 1798525722607, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f666c6f77', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":903941827059719}]');
INSERT INTO audit VALUES (18, 1798525723050, X'746f6b656e3a42454c4652595f41444d494e5f544f4b454e', 'trigger', 'job', X'73686f702f6c6f6e67', X'73686f70', '[{\"field\":\"run\",\"before\":null,\"after\":903941829099526}]');
CREATE TABLE `belfry` (
  `name` varbinary(600) NOT NULL,
  `number` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO belfry VALUES (X'63616c656e646172735f7265766973696f6e', 2);
INSERT INTO belfry VALUES (X'666f726d6174', 2);
INSERT INTO belfry VALUES (X'696e64657865645f686973746f72795f726f7773', 0);
INSERT INTO belfry VALUES (X'6c6173745f6170705f6964', 1);
INSERT INTO belfry VALUES (X'6c6173745f6a6f625f6964', 7);
INSERT INTO belfry VALUES (X'726574656e74696f6e5f6c6561705f6d73', 0);
INSERT INTO belfry VALUES (X'726574656e74696f6e5f6c6561705f73696e63655f6d73', 0);
INSERT INTO belfry VALUES (X'726574656e74696f6e5f6e6f775f6d73', 1798525719596);
INSERT INTO belfry VALUES (X'7265766973696f6e', 3);
INSERT INTO belfry VALUES (X'746172676574735f7265766973696f6e', 2);
CREATE TABLE `commits` (
  `node` varbinary(600) NOT NULL,
  `batch` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`node`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO commits VALUES (X'', 2322372468, 1798525719520);
INSERT INTO commits VALUES (X'62623535316333382d346230302d343864362d623363382d633961376537343938343866', 96, 1798525723120);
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
INSERT INTO definitions VALUES (0, X'73686f70', 1, 1, 1, NULL, '{\"name\":\"shop\",\"id\":1,\"auth\":\"token\",\"token\":\"a-token-for-tests-only\",\"lost_after\":\"1d\"}');
INSERT INTO definitions VALUES (2, X'686f6f6b', 0, 1, 2, NULL, '{\"name\":\"hook\",\"type\":\"webhook\",\"url\":\"https://hooks.invalid/belfry\"}');
INSERT INTO definitions VALUES (3, X'776f726b', 0, 1, 2, NULL, '{\"name\":\"work\",\"weekdays\":[\"mon\",\"tue\"],\"exclude\":[\"2099-01-01\"]}');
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
INSERT INTO heartbeats VALUES (X'62623535316333382d346230302d343864362d623363382d6339613765373439383438662031206c696e6b3a63383936376461366131386536313063', X'62623535316333382d346230302d343864362d623363382d633961376537343938343866', 1798525724247, 1, '{\"app_id\":1,\"name\":\"worker\",\"kind\":\"linked\",\"source\":\"registered\",\"incarnation\":\"c8967da6a18e610c\",\"capacity\":1000,\"handlers\":[\"succeed\",\"fail\",\"hold\",\"vanish\"],\"runs_scripts\":true,\"draining\":false,\"token_mark\":1363452199}', 1, 1798525723154, 1798525723153, 1798525727153, 'scripts commands');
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
INSERT INTO history VALUES (903941825073153, 903941825073153, 0, 1, 1, 1, 0, 2, 1, 2, 1, 0, 1798525722137, 0, 0, 0, 1798525722178, 1798525722179, 'worker', 'c8967da6a18e610c', '账单', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (903941825073217, 903941825073153, 0, 1, 1, 1, 1, 2, 1, 2, 1, 0, 1798525722137, 0, 0, 0, 1798525722178, 1798525722179, 'worker', 'c8967da6a18e610c', '账单', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (903941825855492, 903941825855492, 0, 4, 1, 1, 0, 1, 1, 3, 1, 0, 1798525722328, 0, 0, 0, 1798525722366, 1798525722398, 'worker', 'c8967da6a18e610c', 'failed on purpose', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (903941826158596, 903941825855492, 0, 4, 1, 1, 0, 1, 2, 3, 1, 0, 1798525722328, 0, 0, 1798525722403, 1798525722447, 1798525722468, 'worker', 'c8967da6a18e610c', 'failed on purpose', NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
INSERT INTO history VALUES (903941827059719, 903941827059719, 0, 7, 1, 1, 0, 1, 1, 2, 1, 0, 1798525722622, 0, 0, 0, 1798525722622, 1798525722912, NULL, NULL, NULL, NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', '{\"steps\":[{\"name\":\"first\",\"job\":\"shop/first\",\"state\":\"succeeded\",\"needs\":[],\"when\":\"success\",\"firing\":903941827133445},{\"name\":\"again\",\"job\":\"shop/first\",\"state\":\"succeeded\",\"needs\":[\"first\"],\"when\":\"success\",\"firing\":903941827805189}]}');
INSERT INTO history VALUES (903941827133445, 903941827133445, 903941827059719, 5, 1, 2, 0, 1, 1, 2, 4, 0, 1798525722622, 0, 0, 0, 1798525722681, 1798525722707, 'worker', 'c8967da6a18e610c', NULL, NULL, 'first', NULL, NULL);
INSERT INTO history VALUES (903941827805189, 903941827805189, 903941827059719, 5, 1, 2, 0, 1, 1, 2, 4, 0, 1798525722622, 0, 0, 0, 1798525722835, 1798525722835, 'worker', 'c8967da6a18e610c', NULL, NULL, 'again', NULL, '{\"needs\":{\"first\":\"\"}}');
CREATE TABLE `job_references` (
  `kind` bigint(20) NOT NULL,
  `name` varbinary(600) NOT NULL,
  `job_id` bigint(20) NOT NULL,
  PRIMARY KEY (`kind`,`name`,`job_id`),
  KEY `job_references_index_1` (`job_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO job_references VALUES (1, X'73686f702f6669727374', 7);
INSERT INTO job_references VALUES (2, X'686f6f6b', 2);
INSERT INTO job_references VALUES (3, X'776f726b', 1);
INSERT INTO job_references VALUES (3, X'776f726b', 3);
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
INSERT INTO job_states VALUES (1, 1, 1798525720921, 4070887200000, 903941825073153, 1798525722179, 1798525722179, 2, 0, '{\"shards\":[\"worker\",\"worker\"]}');
INSERT INTO job_states VALUES (3, 3, 1798525720921, 4071261600000, 0, 0, 0, 0, 0, NULL);
INSERT INTO job_states VALUES (4, 4, 1798525720921, 0, 903941825855492, 1798525722471, 0, 3, 1, '{\"trouble\":\"failed\"}');
INSERT INTO job_states VALUES (5, 5, 1798525720921, 0, 903941827805189, 1798525722836, 1798525722836, 34, 0, NULL);
INSERT INTO job_states VALUES (7, 7, 1798525720921, 0, 903941827059719, 1798525722912, 1798525722912, 2, 0, NULL);
CREATE TABLE `job_versions` (
  `job_id` bigint(20) NOT NULL,
  `version` bigint(20) NOT NULL,
  `at_ms` bigint(20) NOT NULL,
  `changed_by` longtext DEFAULT NULL,
  `spec` longtext DEFAULT NULL,
  PRIMARY KEY (`job_id`,`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO job_versions VALUES (1, 1, 1798525720922, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"close\",\"id\":1,\"cron\":\"0 0 2 * * ? 2099\",\"zone\":\"Asia/Shanghai\",\"calendar\":\"work\",\"handler\":\"succeed\",\"params\":\"账单\",\"shards\":{\"count\":2,\"params\":[\"north\",\"south\"]},\"app_id\":1,\"partition\":1,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO job_versions VALUES (2, 1, 1798525720922, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"backup\",\"id\":2,\"tags\":[\"nightly\"],\"zone\":\"UTC\",\"paused\":true,\"script\":{\"language\":\"shell\",\"source\":\"echo \'it\'\",\"changed_ms\":1798525720922},\"env\":{\"API_KEY\":\"hidden\"},\"alert\":[\"hook\"],\"app_id\":1,\"partition\":2,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922,\"pause\":{\"from_ms\":1798525720922,\"by\":\"token:BELFRY_ADMIN_TOKEN\"}}');
INSERT INTO job_versions VALUES (3, 1, 1798525720922, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"settle\",\"id\":3,\"cron\":\"0 0 2 * * ? 2099\",\"cron_dialect\":\"quartz\",\"zone\":\"UTC\",\"calendar\":\"work\",\"calendar_roll\":\"next\",\"command\":[\"settle\"],\"env\":{\"DATABASE\":\"hidden\"},\"secret_keys\":[\"env.DATABASE\"],\"when_cut_off\":\"continue\",\"app_id\":1,\"partition\":3,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO job_versions VALUES (4, 1, 1798525720922, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"flaky\",\"id\":4,\"zone\":\"UTC\",\"handler\":\"fail\",\"retries\":1,\"retry_delay\":\"1ms\",\"app_id\":1,\"partition\":4,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO job_versions VALUES (5, 1, 1798525720922, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"first\",\"id\":5,\"zone\":\"UTC\",\"handler\":\"succeed\",\"app_id\":1,\"partition\":5,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO job_versions VALUES (5, 2, 1798525721546, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"first\",\"id\":5,\"description\":\"The second version\",\"zone\":\"UTC\",\"handler\":\"succeed\",\"app_id\":1,\"partition\":5,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO job_versions VALUES (6, 1, 1798525720922, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"long\",\"id\":6,\"zone\":\"UTC\",\"handler\":\"hold\",\"app_id\":1,\"partition\":6,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO job_versions VALUES (7, 1, 1798525720922, 'token:BELFRY_ADMIN_TOKEN', '{\"app\":\"shop\",\"name\":\"flow\",\"id\":7,\"zone\":\"UTC\",\"steps\":[{\"job\":\"shop/first\",\"name\":\"first\"},{\"job\":\"shop/first\",\"name\":\"again\",\"needs\":[\"first\"]}],\"app_id\":1,\"partition\":7,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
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
INSERT INTO jobs VALUES (1, X'73686f702f636c6f7365', 1, 1, 1, 2, 0, 0, 0, NULL, NULL, NULL, '\nshop/close\nsucceed\n', '{\"app\":\"shop\",\"name\":\"close\",\"id\":1,\"cron\":\"0 0 2 * * ? 2099\",\"zone\":\"Asia/Shanghai\",\"calendar\":\"work\",\"handler\":\"succeed\",\"params\":\"账单\",\"shards\":{\"count\":2,\"params\":[\"north\",\"south\"]},\"app_id\":1,\"partition\":1,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO jobs VALUES (2, X'73686f702f6261636b7570', 1, 2, 1, 2, 0, 1798525720922, 9223372036854775807, NULL, NULL, '\nnightly\n', '\nshop/backup\nnightly\n', '{\"app\":\"shop\",\"name\":\"backup\",\"id\":2,\"tags\":[\"nightly\"],\"zone\":\"UTC\",\"paused\":true,\"script\":{\"language\":\"shell\",\"source\":\"echo \'it\'\",\"changed_ms\":1798525720922},\"env\":{\"API_KEY\":\"hidden\"},\"alert\":[\"hook\"],\"app_id\":1,\"partition\":2,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922,\"pause\":{\"from_ms\":1798525720922,\"by\":\"token:BELFRY_ADMIN_TOKEN\"}}');
INSERT INTO jobs VALUES (3, X'73686f702f736574746c65', 1, 3, 1, 2, 0, 0, 0, NULL, NULL, NULL, '\nshop/settle\n', '{\"app\":\"shop\",\"name\":\"settle\",\"id\":3,\"cron\":\"0 0 2 * * ? 2099\",\"cron_dialect\":\"quartz\",\"zone\":\"UTC\",\"calendar\":\"work\",\"calendar_roll\":\"next\",\"command\":[\"settle\"],\"env\":{\"DATABASE\":\"hidden\"},\"secret_keys\":[\"env.DATABASE\"],\"when_cut_off\":\"continue\",\"app_id\":1,\"partition\":3,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO jobs VALUES (4, X'73686f702f666c616b79', 1, 4, 1, 2, 0, 0, 0, NULL, NULL, NULL, '\nshop/flaky\nfail\n', '{\"app\":\"shop\",\"name\":\"flaky\",\"id\":4,\"zone\":\"UTC\",\"handler\":\"fail\",\"retries\":1,\"retry_delay\":\"1ms\",\"app_id\":1,\"partition\":4,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO jobs VALUES (5, X'73686f702f6669727374', 1, 5, 2, 3, 0, 0, 0, NULL, NULL, NULL, '\nshop/first\nsucceed\nthe second version\n', '{\"app\":\"shop\",\"name\":\"first\",\"id\":5,\"description\":\"The second version\",\"zone\":\"UTC\",\"handler\":\"succeed\",\"app_id\":1,\"partition\":5,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO jobs VALUES (6, X'73686f702f6c6f6e67', 1, 6, 1, 2, 0, 0, 0, NULL, NULL, NULL, '\nshop/long\nhold\n', '{\"app\":\"shop\",\"name\":\"long\",\"id\":6,\"zone\":\"UTC\",\"handler\":\"hold\",\"app_id\":1,\"partition\":6,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
INSERT INTO jobs VALUES (7, X'73686f702f666c6f77', 1, 7, 1, 2, 1, 0, 0, NULL, NULL, NULL, '\nshop/flow\n', '{\"app\":\"shop\",\"name\":\"flow\",\"id\":7,\"zone\":\"UTC\",\"steps\":[{\"job\":\"shop/first\",\"name\":\"first\"},{\"job\":\"shop/first\",\"name\":\"again\",\"needs\":[\"first\"]}],\"app_id\":1,\"partition\":7,\"created_ms\":1798525720922,\"scheduled_ms\":1798525720922}');
CREATE TABLE `mail` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` bigint(20) NOT NULL,
  `partition_id` bigint(20) NOT NULL,
  `addressee` varbinary(600) DEFAULT NULL,
  `posted_ms` bigint(20) NOT NULL,
  `body` longtext DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=11 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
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
INSERT INTO open_runs VALUES (903941829099526, 903941829099526, 0, 6, 1, 1, 0, 1, 1, 1, 1, 0, 1798525723120, 0, 0, 0, 1798525723120, 0, 'worker', 'c8967da6a18e610c', NULL, NULL, NULL, 'token:BELFRY_ADMIN_TOKEN', NULL);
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
INSERT INTO output_chunks VALUES (903941829099526, 1, 0, 10, X'e5b7a5e4bd9ce4b8ad0a');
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
INSERT INTO output_usage VALUES (42, 138);
CREATE TABLE `outputs` (
  `run_id` bigint(20) NOT NULL,
  `app_id` bigint(20) NOT NULL,
  `size` bigint(20) NOT NULL,
  `charged` bigint(20) NOT NULL,
  `written_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`run_id`,`app_id`),
  KEY `outputs_index_1` (`written_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO outputs VALUES (903941829099526, 1, 10, 138, 1798525723217);
CREATE TABLE `partitions` (
  `id` bigint(20) NOT NULL,
  `owner` varbinary(600) DEFAULT NULL,
  `epoch` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `high_tick` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO partitions VALUES (0, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (1, NULL, 2, 3, 14124091016769);
INSERT INTO partitions VALUES (2, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (3, NULL, 2, 1, 0);
INSERT INTO partitions VALUES (4, NULL, 2, 3, 14124091033728);
INSERT INTO partitions VALUES (5, NULL, 2, 4, 14124091059456);
INSERT INTO partitions VALUES (6, NULL, 2, 1, 14124091079680);
INSERT INTO partitions VALUES (7, NULL, 2, 5, 14124091059456);
INSERT INTO partitions VALUES (8, NULL, 2, 0, 0);
INSERT INTO partitions VALUES (9, NULL, 2, 0, 0);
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
INSERT INTO principals VALUES (0, X'61646d696e', X'246172676f6e32696424763d3139246d3d31393435362c743d322c703d312444736359516e567349504b386c566943786c58783177242f6e3646674b69577a2f7044382b305058522f6870756978317958724971755a7554537932556768426b63', '{\"*\":\"admin\"}', 'node:start', 1798525718946, 0);
INSERT INTO principals VALUES (0, X'616e6e', X'246172676f6e32696424763d3139246d3d31393435362c743d322c703d3124776a69734d4f6c4437514870446e6c43614f56342b51245876756f4b69567a5a573332727065455470343477314d4233435a4247665773412b6b764250652b6b5567', '{\"shop\":\"editor\"}', 'token:BELFRY_ADMIN_TOKEN', 1798525721643, 0);
INSERT INTO principals VALUES (1, X'6369', X'36663561356561313235663937366234333835623833386338366265363334613762303839613031373166396533346664393462363131393932616566663136', '{\"*\":\"viewer\"}', 'token:BELFRY_ADMIN_TOKEN', 1798525721974, 0);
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
INSERT INTO run_counts VALUES (1798524000000, 1, 2, X'62623535316333382d346230302d343864362d623363382d633961376537343938343866', 5, 0, 0, 0, 5, 318, 290);
INSERT INTO run_counts VALUES (1798524000000, 1, 3, X'62623535316333382d346230302d343864362d623363382d633961376537343938343866', 2, 0, 0, 0, 2, 53, 32);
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
INSERT INTO run_index_log VALUES (1, 2, 2, X'82c08cb6ab889b03020298f871040000b4cc9ab30d80010000000082c08cb6ab889b030000');
INSERT INTO run_index_log VALUES (2, 2, 2, X'888091b7ab889b03080298f871068880ecb6ab889b0300b4cc9ab30dffff24000000008780ecb6ab889b030000');
INSERT INTO run_index_log VALUES (3, 1, 1, X'8a8088b8ab889b030a0298f87104008e80ffb7ab889b03b4cc9ab30d');
INSERT INTO run_index_log VALUES (4, 1, 1, X'8a80dab8ab889b030a0298f87104008e80ffb7ab889b03b4cc9ab30d');
INSERT INTO run_index_log VALUES (5, 1, 1, X'8e80ffb7ab889b030e0200040000b4cc9ab30d');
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
