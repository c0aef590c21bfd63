// Made by tools/types.js from the OpenAPI document. Do not edit.
export interface paths {
    "/jobs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listJobs"];
    };
    "/jobs/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["pauseJobs"];
    };
    "/jobs/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["resumeJobs"];
    };
    "/jobs/trigger": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["triggerJobs"];
    };
    "/apps/{app}/jobs/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getJob"];
        put: operations["putJob"];
        delete: operations["deleteJob"];
    };
    "/apps/{app}/jobs/{name}/yaml": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getJobYaml"];
    };
    "/apps/{app}/jobs/{name}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listJobVersions"];
    };
    "/apps/{app}/jobs/{name}/diff": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getJobDiff"];
    };
    "/apps/{app}/jobs/{name}/rollback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["rollBackJob"];
    };
    "/apps/{app}/jobs/{name}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["pauseJob"];
    };
    "/apps/{app}/jobs/{name}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["resumeJob"];
    };
    "/apps/{app}/jobs/{name}/trigger": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["triggerJob"];
    };
    "/apps/{app}/jobs/{name}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["cancelFiring"];
    };
    "/apps/{app}/jobs/{name}/delayed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listDelayed"];
    };
    "/apps/{app}/jobs/{name}/backfill": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getBackfill"];
        post: operations["backfillJob"];
    };
    "/apps/{app}/jobs/{name}/backfill/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["cancelBackfill"];
    };
    "/apps/{app}/jobs/{name}/kill": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["killJob"];
    };
    "/schedule/preview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["previewSchedule"];
    };
    "/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listRuns"];
    };
    "/runs/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getRun"];
    };
    "/runs/{id}/log": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getRunLog"];
    };
    "/runs/{id}/kill": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["killRun"];
    };
    "/runs/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getRetrySteps"];
        post: operations["retryRun"];
    };
    "/runs/{id}/skip": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["skipStep"];
    };
    "/firings/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getFiring"];
    };
    "/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getStatus"];
    };
    "/alerts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listAlerts"];
    };
    "/alerts/acknowledge": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["acknowledgeAlerts"];
    };
    "/alerts/unacknowledge": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["unacknowledgeAlerts"];
    };
    "/alerts/silence": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["silenceAlerts"];
    };
    "/alerts/unsilence": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["unsilenceAlerts"];
    };
    "/silences": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listSilences"];
    };
    "/runs/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["retryRuns"];
    };
    "/apps": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listApps"];
    };
    "/apps/{app}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getApp"];
        put: operations["putApp"];
        delete: operations["deleteApp"];
    };
    "/apps/{app}/token": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getAppToken"];
    };
    "/apps/{app}/rotate-token": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["rotateAppToken"];
    };
    "/secrets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listSecrets"];
    };
    "/apps/{app}/secrets/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getSecret"];
        put: operations["putSecret"];
        delete: operations["deleteSecret"];
    };
    "/executors": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listExecutors"];
    };
    "/apps/{app}/executors/drain": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["drainExecutor"];
    };
    "/apps/{app}/executors/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["resumeExecutor"];
    };
    "/apply": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["apply"];
    };
    "/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["export"];
    };
    "/job-file/parse": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["parseJobFile"];
    };
    "/job-file.schema.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getJobFileSchema"];
    };
    "/channels": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listChannels"];
    };
    "/channels/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getChannel"];
        put: operations["putChannel"];
        delete: operations["deleteChannel"];
    };
    "/channels/{name}/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["testChannel"];
    };
    "/calendars": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listCalendars"];
    };
    "/calendars/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getCalendar"];
        put: operations["putCalendar"];
        delete: operations["deleteCalendar"];
    };
    "/sign-in-methods": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listSignInMethods"];
    };
    "/login": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["logIn"];
    };
    "/session": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getCaller"];
        post: operations["signIn"];
        delete: operations["signOut"];
    };
    "/session/password": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["setPassword"];
    };
    "/session/tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listPersonalTokens"];
    };
    "/session/tokens/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        delete: operations["deletePersonalToken"];
    };
    "/groups": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listGroups"];
    };
    "/groups/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        put: operations["putGroup"];
        delete: operations["deleteGroup"];
    };
    "/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listUsers"];
    };
    "/users/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getUser"];
        put: operations["putUser"];
        delete: operations["deleteUser"];
    };
    "/tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listTokens"];
        post: operations["createToken"];
    };
    "/tokens/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        delete: operations["deleteToken"];
    };
    "/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listAudit"];
    };
    "/info": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getInfo"];
    };
    "/overview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getOverview"];
    };
    "/counts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["listCounts"];
    };
    "/cluster": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getCluster"];
    };
    "/backup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getBackup"];
    };
    "/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["getOpenApi"];
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        JobPage: {
            items: components["schemas"]["Job"][];
            next?: string;
        };
        Job: {
            app: string;
            name: string;
            id: number;
            renamed_from?: string;
            description?: string;
            owner?: string;
            tags?: string[] | string;
            cron?: string;
            cron_dialect?: "quartz" | "spring" | "unix";
            every?: string;
            fixed_delay?: string;
            at?: string;
            resident?: boolean;
            hook?: {
                secret: string;
                verify: "github" | "gitlab" | "standard" | "bearer";
                events?: string[] | string;
            };
            zone?: string;
            initial_delay?: string;
            starts?: string;
            ends?: string;
            calendar?: string;
            calendar_roll?: "skip" | "previous" | "next";
            open_day?: number[];
            jitter?: string;
            paused?: boolean;
            handler?: string;
            script?: {
                language?: "shell" | "python" | "python2" | "node" | "php" | "powershell" | "perl" | "groovy";
                source: string;
                changed?: string;
            };
            command?: string[];
            http?: {
                url: string;
                method?: string;
                headers?: {
                    [key: string]: string;
                };
                body?: string;
            };
            params?: string;
            inputs?: {
                [key: string]: string;
            };
            properties?: {
                [key: string]: string;
            };
            context_argument?: boolean;
            user?: string;
            dir?: string;
            env?: {
                [key: string]: string;
            };
            secret_keys?: string[] | string;
            artifact?: {
                url: string;
                sha256: string;
            };
            sandbox?: {
                network?: boolean;
                write?: string[] | string;
            };
            image?: string;
            resources?: {
                cpu?: number;
                memory?: string;
            };
            output_limit?: string;
            route?: string;
            labels?: {
                [key: string]: string;
            };
            executor?: string;
            shards?: {
                count: number;
                params?: string[] | string;
                strategy?: string;
                reassign?: boolean;
                disabled?: number[];
            };
            overlap?: "queue" | "skip" | "replace" | "allow";
            overlap_scope?: "cluster" | "executor";
            queue_limit?: number;
            misfire?: "once" | "none" | "all";
            misfire_after?: string;
            start_within?: string;
            timeout?: string;
            retries?: number;
            retry_delay?: string;
            retry_backoff?: number;
            when_cut_off?: "stop" | "continue";
            then?: string[] | string;
            alert?: string[] | string;
            alert_on?: ("failed" | "timed-out" | "lost" | "missed" | "stalled")[];
            warn_after?: string;
            expect_success_within?: string;
            remind_every?: string;
            metrics?: boolean;
            steps?: {
                job: string;
                name?: string;
                needs?: string[] | string;
                when?: "success" | "failure" | "always";
                params?: string;
                inputs?: {
                    [key: string]: string;
                };
                for_each?: string;
                max_parallel?: number;
                handler?: string;
                script?: {
                    language?: "shell" | "python" | "python2" | "node" | "php" | "powershell" | "perl" | "groovy";
                    source: string;
                    changed?: string;
                };
                command?: string[];
                http?: {
                    url: string;
                    method?: string;
                    headers?: {
                        [key: string]: string;
                    };
                    body?: string;
                };
                user?: string;
                dir?: string;
                env?: {
                    [key: string]: string;
                };
                secret_keys?: string[] | string;
                artifact?: {
                    url: string;
                    sha256: string;
                };
                sandbox?: {
                    network?: boolean;
                    write?: string[] | string;
                };
                image?: string;
                labels?: {
                    [key: string]: string;
                };
                timeout?: string;
                retries?: number;
                retry_delay?: string;
            }[];
            version: number;
            status: components["schemas"]["JobStatus"];
            unreadable?: string;
        };
        JobStatus: {
            state: "active" | "paused" | "ended" | "unreadable";
            next?: string;
            recent: ("pending" | "running" | "succeeded" | "failed" | "timed-out" | "killed" | "lost" | "skipped" | "missed")[];
            last_firing?: number;
            last_ended?: string;
            last_success?: string;
            trouble?: string;
            pause?: components["schemas"]["Pause"];
            backfill?: components["schemas"]["BackfillStatus"];
            shards?: string[];
            set?: string;
            workflow?: string;
            used_by?: string[];
            used_by_hidden?: number;
            warnings?: string[];
        };
        Pause: {
            from?: string;
            until?: string;
            reason?: string;
            by?: string;
            with_app: boolean;
        };
        BackfillStatus: {
            count: number;
            first: string;
            last: string;
        };
        Problem: {
            title: string;
            status: number;
            detail: string;
            errors?: components["schemas"]["FieldProblem"][];
        };
        FieldProblem: {
            path: string;
            message: string;
        };
        BulkPauseRequest: {
            jobs?: string[];
            app?: string;
            at?: string;
            reason?: string;
        };
        BulkPaused: {
            at?: string;
            changed: string[];
            unchanged: string[];
            left_paused: string[];
            warnings?: string[];
        };
        BulkTriggerRequest: {
            jobs: string[];
        };
        BulkTriggered: {
            items: components["schemas"]["TriggerOutcome"][];
        };
        TriggerOutcome: {
            job: string;
            firing?: number;
            error?: string;
        };
        JobFields: {
            app?: string;
            name?: string;
            id?: number;
            renamed_from?: string;
            description?: string;
            owner?: string;
            tags?: string[] | string;
            cron?: string;
            cron_dialect?: "quartz" | "spring" | "unix";
            every?: string;
            fixed_delay?: string;
            at?: string;
            resident?: boolean;
            hook?: {
                secret: string;
                verify: "github" | "gitlab" | "standard" | "bearer";
                events?: string[] | string;
            };
            zone?: string;
            initial_delay?: string;
            starts?: string;
            ends?: string;
            calendar?: string;
            calendar_roll?: "skip" | "previous" | "next";
            open_day?: number[];
            jitter?: string;
            paused?: boolean;
            handler?: string;
            script?: {
                language?: "shell" | "python" | "python2" | "node" | "php" | "powershell" | "perl" | "groovy";
                source: string;
                changed?: string;
            };
            command?: string[];
            http?: {
                url: string;
                method?: string;
                headers?: {
                    [key: string]: string;
                };
                body?: string;
            };
            params?: string;
            inputs?: {
                [key: string]: string;
            };
            properties?: {
                [key: string]: string;
            };
            context_argument?: boolean;
            user?: string;
            dir?: string;
            env?: {
                [key: string]: string;
            };
            secret_keys?: string[] | string;
            artifact?: {
                url: string;
                sha256: string;
            };
            sandbox?: {
                network?: boolean;
                write?: string[] | string;
            };
            image?: string;
            resources?: {
                cpu?: number;
                memory?: string;
            };
            output_limit?: string;
            route?: string;
            labels?: {
                [key: string]: string;
            };
            executor?: string;
            shards?: {
                count: number;
                params?: string[] | string;
                strategy?: string;
                reassign?: boolean;
                disabled?: number[];
            };
            overlap?: "queue" | "skip" | "replace" | "allow";
            overlap_scope?: "cluster" | "executor";
            queue_limit?: number;
            misfire?: "once" | "none" | "all";
            misfire_after?: string;
            start_within?: string;
            timeout?: string;
            retries?: number;
            retry_delay?: string;
            retry_backoff?: number;
            when_cut_off?: "stop" | "continue";
            then?: string[] | string;
            alert?: string[] | string;
            alert_on?: ("failed" | "timed-out" | "lost" | "missed" | "stalled")[];
            warn_after?: string;
            expect_success_within?: string;
            remind_every?: string;
            metrics?: boolean;
            steps?: {
                job: string;
                name?: string;
                needs?: string[] | string;
                when?: "success" | "failure" | "always";
                params?: string;
                inputs?: {
                    [key: string]: string;
                };
                for_each?: string;
                max_parallel?: number;
                handler?: string;
                script?: {
                    language?: "shell" | "python" | "python2" | "node" | "php" | "powershell" | "perl" | "groovy";
                    source: string;
                    changed?: string;
                };
                command?: string[];
                http?: {
                    url: string;
                    method?: string;
                    headers?: {
                        [key: string]: string;
                    };
                    body?: string;
                };
                user?: string;
                dir?: string;
                env?: {
                    [key: string]: string;
                };
                secret_keys?: string[] | string;
                artifact?: {
                    url: string;
                    sha256: string;
                };
                sandbox?: {
                    network?: boolean;
                    write?: string[] | string;
                };
                image?: string;
                labels?: {
                    [key: string]: string;
                };
                timeout?: string;
                retries?: number;
                retry_delay?: string;
            }[];
        };
        Yaml: {
            yaml: string;
        };
        JobVersionPage: {
            items: components["schemas"]["JobVersion"][];
            next?: string;
        };
        JobVersion: {
            version: number;
            at: string;
            by?: string;
            job: components["schemas"]["JobFields"];
        };
        JobDiff: {
            fields: components["schemas"]["FieldChange"][];
        };
        FieldChange: {
            field: string;
            before: unknown;
            after: unknown;
            secret?: boolean;
        };
        RollbackRequest: {
            version: number;
        };
        PauseRequest: {
            at?: string;
            reason?: string;
        };
        TriggerRequest: {
            params?: string;
            inputs?: {
                [key: string]: string;
            };
            at?: string;
            key?: string;
            due?: string;
            executor?: string;
        };
        Triggered: {
            firing: number;
            due?: string;
            existing?: boolean;
            warnings?: string[];
        };
        CancelRequest: {
            key: string;
        };
        Cancelled: {
            firing: number;
            due: string;
        };
        DelayedFirings: {
            items: components["schemas"]["Run"][];
            next?: string;
            count?: number;
        };
        Run: {
            id: number;
            job: string;
            job_id: number;
            job_version: number;
            firing: number;
            parent?: number;
            cause: "schedule" | "manual" | "backfill" | "then" | "workflow" | "resident";
            by?: string;
            step?: string;
            due: string;
            due_until?: string;
            count?: number;
            shard: number;
            shard_count: number;
            attempt: number;
            state: "pending" | "running" | "succeeded" | "failed" | "timed-out" | "killed" | "lost" | "skipped" | "missed";
            reason?: string;
            waits_for?: "turn" | "executor" | "room" | "retry-delay" | "time";
            key?: string;
            executor?: string;
            params?: string;
            message?: string;
            cancelled?: boolean;
            inputs?: {
                [key: string]: string;
            };
            item?: string;
            outputs?: {
                [key: string]: string;
            };
            not_before?: string;
            started?: string;
            ended?: string;
            steps?: components["schemas"]["StepState"][];
        };
        StepState: {
            name: string;
            job: string;
            needs: string[];
            when: "success" | "failure" | "always";
            params?: string;
            state: "pending" | "running" | "succeeded" | "failed" | "timed-out" | "killed" | "lost" | "skipped" | "missed";
            inputs?: {
                [key: string]: string;
            };
            for_each?: string;
            max_parallel?: number;
            items?: number;
            items_succeeded?: number;
            skipped_by?: string;
            firing?: number;
            reason?: string;
            message?: string;
        };
        BackfillRequest: {
            from: string;
            to: string;
            force?: boolean;
            dry_run?: boolean;
        };
        Backfill: {
            instants: string[];
            succeeded: number;
            open: number;
            waiting: number;
            warnings: string[];
        };
        WaitingInstants: {
            instants: string[];
        };
        CancelBackfillRequest: {
            from?: string;
            to?: string;
        };
        BackfillCancelled: {
            cancelled: number;
            warnings: string[];
        };
        Killed: {
            killed: number[];
            more: boolean;
        };
        PreviewRequest: {
            cron?: string;
            every?: string;
            at?: string;
            zone?: string;
            starts?: string;
            ends?: string;
            initial_delay?: string;
            calendar?: string;
            cron_dialect?: "quartz" | "spring" | "unix";
            calendar_roll?: "skip" | "previous" | "next";
            open_day?: number[];
            job?: string;
            after?: string;
            count?: number;
        };
        Preview: {
            zone: string;
            instants: string[];
            warnings?: string[];
        };
        RunPage: {
            items: components["schemas"]["Run"][];
            next?: string;
        };
        Log: {
            text: string;
            next: number;
            more: boolean;
            ended: boolean;
            stopping?: boolean;
            size?: number;
            notice?: string;
            unavailable?: boolean;
            progress?: components["schemas"]["Progress"];
        };
        Progress: {
            percent: number;
            message?: string;
        };
        RetryRequest: {
            step?: string;
        };
        RetrySteps: {
            steps: string[];
            on_failure: string[];
        };
        SkipRequest: {
            step: string;
        };
        Firing: {
            id: number;
            job: string;
            due: string;
            cause: "schedule" | "manual" | "backfill" | "then" | "workflow" | "resident";
            state: "pending" | "running" | "succeeded" | "failed" | "timed-out" | "killed" | "lost" | "skipped" | "missed";
            deciding_run: number;
            runs: components["schemas"]["Run"][];
        };
        Status: {
            ok: boolean;
            problems: components["schemas"]["StatusProblem"][];
            warnings: string[];
            alerts: components["schemas"]["Alert"][];
            jobs: {
                [key: string]: number;
            };
            runs: {
                [key: string]: number;
            };
            runs_since: string;
            executors: {
                [key: string]: number;
            };
            nodes?: {
                [key: string]: number;
            };
        };
        StatusProblem: {
            kind: "node" | "cluster" | "executors" | "channel" | "jobs";
            text: string;
        };
        Alert: {
            job: string;
            event: "failed" | "timed-out" | "lost" | "missed" | "stalled" | "slow" | "silent" | "unheard" | "unreadable";
            reason?: string;
            since?: string;
            last_success?: string;
            run?: number;
            channels: string[];
            paused: boolean;
            acknowledged?: components["schemas"]["Acknowledgement"];
            silenced?: components["schemas"]["Silence"];
        };
        Acknowledgement: {
            by: string;
            at: string;
            reason?: string;
        };
        Silence: {
            job: string;
            by: string;
            at: string;
            until: string;
            reason?: string;
        };
        AlertPage: {
            items: components["schemas"]["Alert"][];
            next?: string;
        };
        AcknowledgeRequest: {
            jobs?: string[];
            app?: string;
            reason?: string;
        };
        MarkedJobs: {
            jobs: string[];
            until?: string;
            warnings: string[];
        };
        ChosenJobs: {
            jobs?: string[];
            app?: string;
        };
        SilenceRequest: {
            jobs?: string[];
            app?: string;
            for: string;
            reason?: string;
        };
        SilencePage: {
            items: components["schemas"]["Silence"][];
            next?: string;
        };
        RetryRunsRequest: {
            job?: string;
            app?: string;
            state?: string;
            since: string;
            until?: string;
            dry_run?: boolean;
            cursor?: string;
        };
        RetriedRuns: {
            items: components["schemas"]["RetriedRun"][];
            left_out: {
                [key: string]: number;
            };
            next?: string;
        };
        RetriedRun: {
            run: number;
            job: string;
            state: string;
            action: "retry" | "backfill";
            due: string;
            due_until?: string;
            count: number;
            new_run?: number;
            error?: string;
        };
        AppPage: {
            items: components["schemas"]["App"][];
            next?: string;
        };
        App: {
            name: string;
            id: number;
            title?: string;
            auth?: "token" | "shared" | "none";
            token?: string;
            alert?: string[] | string;
            addresses?: string[] | string;
            discovery?: {
                nacos?: {
                    url: string;
                    service: string;
                    port?: number;
                    namespace?: string;
                    group?: string;
                    clusters?: string[] | string;
                    username?: string;
                    password?: string;
                };
                consul?: {
                    url: string;
                    service: string;
                    port?: number;
                    datacenter?: string;
                    tags?: string[] | string;
                    token?: string;
                };
                zookeeper?: {
                    hosts: string;
                    service: string;
                    port?: number;
                    root?: string;
                    digest?: string;
                };
                kubernetes?: {
                    service: string;
                    namespace?: string;
                    port?: number;
                    port_name?: string;
                    url?: string;
                    token?: string;
                    ca?: string;
                };
            };
            expect_executors?: string[] | string;
            exclusive?: "job" | "handler";
            lost_after?: string;
            version: number;
            status: components["schemas"]["AppStatus"];
            unreadable?: string;
        };
        AppStatus: {
            executors: number;
            jobs: number;
            workflows: number;
            paused: number;
            failing: number;
            handlers: string[];
            stale?: string;
            set?: string;
            warnings: string[];
        };
        AppFields: {
            name?: string;
            id?: number;
            title?: string;
            auth?: "token" | "shared" | "none";
            token?: string;
            alert?: string[] | string;
            addresses?: string[] | string;
            discovery?: {
                nacos?: {
                    url: string;
                    service: string;
                    port?: number;
                    namespace?: string;
                    group?: string;
                    clusters?: string[] | string;
                    username?: string;
                    password?: string;
                };
                consul?: {
                    url: string;
                    service: string;
                    port?: number;
                    datacenter?: string;
                    tags?: string[] | string;
                    token?: string;
                };
                zookeeper?: {
                    hosts: string;
                    service: string;
                    port?: number;
                    root?: string;
                    digest?: string;
                };
                kubernetes?: {
                    service: string;
                    namespace?: string;
                    port?: number;
                    port_name?: string;
                    url?: string;
                    token?: string;
                    ca?: string;
                };
            };
            expect_executors?: string[] | string;
            exclusive?: "job" | "handler";
            lost_after?: string;
        };
        AppToken: {
            auth: "token" | "shared" | "none";
            token?: string;
            old_token_until?: string;
            cut_off?: string[];
            warnings?: string[];
        };
        RotateTokenRequest: {
            grace?: string;
            token?: string;
            dry_run?: boolean;
        };
        SecretPage: {
            items: components["schemas"]["Secret"][];
            next?: string;
        };
        Secret: {
            app: string;
            name: string;
            version: number;
            changed: string;
            changed_by?: string;
            used_by: string[];
            used_by_more?: boolean;
            warnings?: string[];
        };
        SecretRequest: {
            value: string;
        };
        ExecutorPage: {
            items: components["schemas"]["Executor"][];
            next?: string;
        };
        Executor: {
            app: string;
            name: string;
            incarnation?: string;
            kind: "stock" | "linked";
            source: "registered" | "fixed" | "discovered";
            dialect: "xxl-job" | "xxl-job-3.5" | "agent" | "sdk";
            labels: {
                [key: string]: string;
            };
            handlers: string[];
            abilities?: string[];
            capacity?: number;
            cpu?: number;
            memory?: number;
            weight?: number;
            draining: boolean;
            unreachable: boolean;
            old_token: boolean;
            seen?: string;
            open_runs: number;
        };
        DrainRequest: {
            name: string;
        };
        Drain: {
            name: string;
            draining: boolean;
            open_runs: number;
        };
        ApplyRequest: {
            file: components["schemas"]["JobFile"];
            dry_run?: boolean;
            paused?: boolean;
            set?: string;
            prune?: boolean;
        };
        JobFile: {
            apps?: {
                name: string;
                id?: number;
                title?: string;
                auth?: "token" | "shared" | "none";
                token?: string;
                alert?: string[] | string;
                addresses?: string[] | string;
                discovery?: {
                    nacos?: {
                        url: string;
                        service: string;
                        port?: number;
                        namespace?: string;
                        group?: string;
                        clusters?: string[] | string;
                        username?: string;
                        password?: string;
                    };
                    consul?: {
                        url: string;
                        service: string;
                        port?: number;
                        datacenter?: string;
                        tags?: string[] | string;
                        token?: string;
                    };
                    zookeeper?: {
                        hosts: string;
                        service: string;
                        port?: number;
                        root?: string;
                        digest?: string;
                    };
                    kubernetes?: {
                        service: string;
                        namespace?: string;
                        port?: number;
                        port_name?: string;
                        url?: string;
                        token?: string;
                        ca?: string;
                    };
                };
                expect_executors?: string[] | string;
                exclusive?: "job" | "handler";
                lost_after?: string;
            }[];
            jobs?: {
                app: string;
                name: string;
                id?: number;
                renamed_from?: string;
                description?: string;
                owner?: string;
                tags?: string[] | string;
                cron?: string;
                cron_dialect?: "quartz" | "spring" | "unix";
                every?: string;
                fixed_delay?: string;
                at?: string;
                resident?: boolean;
                hook?: {
                    secret: string;
                    verify: "github" | "gitlab" | "standard" | "bearer";
                    events?: string[] | string;
                };
                zone?: string;
                initial_delay?: string;
                starts?: string;
                ends?: string;
                calendar?: string;
                calendar_roll?: "skip" | "previous" | "next";
                open_day?: number[];
                jitter?: string;
                paused?: boolean;
                handler?: string;
                script?: {
                    language?: "shell" | "python" | "python2" | "node" | "php" | "powershell" | "perl" | "groovy";
                    source: string;
                    changed?: string;
                };
                command?: string[];
                http?: {
                    url: string;
                    method?: string;
                    headers?: {
                        [key: string]: string;
                    };
                    body?: string;
                };
                params?: string;
                inputs?: {
                    [key: string]: string;
                };
                properties?: {
                    [key: string]: string;
                };
                context_argument?: boolean;
                user?: string;
                dir?: string;
                env?: {
                    [key: string]: string;
                };
                secret_keys?: string[] | string;
                artifact?: {
                    url: string;
                    sha256: string;
                };
                sandbox?: {
                    network?: boolean;
                    write?: string[] | string;
                };
                image?: string;
                resources?: {
                    cpu?: number;
                    memory?: string;
                };
                output_limit?: string;
                route?: string;
                labels?: {
                    [key: string]: string;
                };
                executor?: string;
                shards?: {
                    count: number;
                    params?: string[] | string;
                    strategy?: string;
                    reassign?: boolean;
                    disabled?: number[];
                };
                overlap?: "queue" | "skip" | "replace" | "allow";
                overlap_scope?: "cluster" | "executor";
                queue_limit?: number;
                misfire?: "once" | "none" | "all";
                misfire_after?: string;
                start_within?: string;
                timeout?: string;
                retries?: number;
                retry_delay?: string;
                retry_backoff?: number;
                when_cut_off?: "stop" | "continue";
                then?: string[] | string;
                alert?: string[] | string;
                alert_on?: ("failed" | "timed-out" | "lost" | "missed" | "stalled")[];
                warn_after?: string;
                expect_success_within?: string;
                remind_every?: string;
                metrics?: boolean;
            }[];
            workflows?: {
                app: string;
                name: string;
                id?: number;
                renamed_from?: string;
                description?: string;
                owner?: string;
                tags?: string[] | string;
                cron?: string;
                cron_dialect?: "quartz" | "spring" | "unix";
                every?: string;
                fixed_delay?: string;
                at?: string;
                hook?: {
                    secret: string;
                    verify: "github" | "gitlab" | "standard" | "bearer";
                    events?: string[] | string;
                };
                zone?: string;
                initial_delay?: string;
                starts?: string;
                ends?: string;
                calendar?: string;
                calendar_roll?: "skip" | "previous" | "next";
                open_day?: number[];
                jitter?: string;
                paused?: boolean;
                steps?: {
                    job: string;
                    name?: string;
                    needs?: string[] | string;
                    when?: "success" | "failure" | "always";
                    params?: string;
                    inputs?: {
                        [key: string]: string;
                    };
                    for_each?: string;
                    max_parallel?: number;
                    handler?: string;
                    script?: {
                        language?: "shell" | "python" | "python2" | "node" | "php" | "powershell" | "perl" | "groovy";
                        source: string;
                        changed?: string;
                    };
                    command?: string[];
                    http?: {
                        url: string;
                        method?: string;
                        headers?: {
                            [key: string]: string;
                        };
                        body?: string;
                    };
                    user?: string;
                    dir?: string;
                    env?: {
                        [key: string]: string;
                    };
                    secret_keys?: string[] | string;
                    artifact?: {
                        url: string;
                        sha256: string;
                    };
                    sandbox?: {
                        network?: boolean;
                        write?: string[] | string;
                    };
                    image?: string;
                    labels?: {
                        [key: string]: string;
                    };
                    timeout?: string;
                    retries?: number;
                    retry_delay?: string;
                }[];
                params?: string;
                inputs?: {
                    [key: string]: string;
                };
                overlap?: "queue" | "skip" | "replace" | "allow";
                queue_limit?: number;
                misfire?: "once" | "none" | "all";
                misfire_after?: string;
                timeout?: string;
                then?: string[] | string;
                alert?: string[] | string;
                alert_on?: ("failed" | "timed-out" | "lost" | "missed" | "stalled")[];
                warn_after?: string;
                expect_success_within?: string;
                remind_every?: string;
                metrics?: boolean;
            }[];
            channels?: {
                name: string;
                type: "webhook" | "email" | "dingtalk" | "wecom" | "feishu" | "slack";
                description?: string;
                url?: string;
                secret?: string;
                keyword?: string;
                body?: string;
                headers?: {
                    [key: string]: string;
                };
                secret_keys?: string[] | string;
                to?: string[] | string;
                from?: string;
                host?: string;
                port?: number;
                tls?: "starttls" | "implicit" | "none";
                username?: string;
                password?: string;
            }[];
            calendars?: {
                name: string;
                description?: string;
                weekdays?: string[] | string;
                exclude?: string[] | string;
                include?: string[] | string;
            }[];
            groups?: {
                name: string;
                roles: {
                    [key: string]: string;
                };
            }[];
            users?: {
                name: string;
                role: "viewer" | "operator" | "editor" | "admin";
                apps?: string[];
                password_digest?: string;
            }[];
            run_ids_above?: number;
            $schema?: string;
        } & {
            [key: string]: unknown;
        };
        Applied: {
            changes: components["schemas"]["Change"][];
            unchanged: number;
            warnings: string[];
        };
        Change: {
            action: "create" | "update" | "remove";
            kind: "app" | "job" | "workflow" | "channel" | "calendar" | "group" | "user";
            name: string;
            fields?: components["schemas"]["FieldChange"][];
        };
        ParseRequest: {
            text: string;
        };
        Document: Record<string, never>;
        ChannelPage: {
            items: components["schemas"]["Channel"][];
            next?: string;
        };
        Channel: {
            name: string;
            type: "webhook" | "email" | "dingtalk" | "wecom" | "feishu" | "slack";
            description?: string;
            url?: string;
            secret?: string;
            keyword?: string;
            body?: string;
            headers?: {
                [key: string]: string;
            };
            secret_keys?: string[] | string;
            to?: string[] | string;
            from?: string;
            host?: string;
            port?: number;
            tls?: "starttls" | "implicit" | "none";
            username?: string;
            password?: string;
            version: number;
            unreadable?: string;
        };
        ChannelFields: {
            name?: string;
            type?: "webhook" | "email" | "dingtalk" | "wecom" | "feishu" | "slack";
            description?: string;
            url?: string;
            secret?: string;
            keyword?: string;
            body?: string;
            headers?: {
                [key: string]: string;
            };
            secret_keys?: string[] | string;
            to?: string[] | string;
            from?: string;
            host?: string;
            port?: number;
            tls?: "starttls" | "implicit" | "none";
            username?: string;
            password?: string;
        };
        ChannelTest: {
            delivered: boolean;
            answer: string;
        };
        CalendarPage: {
            items: components["schemas"]["Calendar"][];
            next?: string;
        };
        Calendar: {
            name: string;
            description?: string;
            weekdays?: string[] | string;
            exclude?: string[] | string;
            include?: string[] | string;
            version: number;
            status: components["schemas"]["CalendarStatus"];
            unreadable?: string;
        };
        CalendarStatus: {
            runs_out?: string;
            warnings: string[];
        };
        CalendarFields: {
            name?: string;
            description?: string;
            weekdays?: string[] | string;
            exclude?: string[] | string;
            include?: string[] | string;
        };
        SignInMethods: {
            items: components["schemas"]["SignInMethod"][];
        };
        SignInMethod: {
            name: string;
            label: string;
            url?: string;
        };
        LoginRequest: {
            name?: string;
            password?: string;
            code?: string;
            verifier?: string;
            label?: string;
            expires?: string;
        };
        PersonalToken: {
            name: string;
            user: string;
            label?: string;
            created: string;
            expires: string;
            current?: boolean;
            token?: string;
        };
        SignInRequest: {
            name: string;
            password: string;
        };
        Caller: {
            name: string;
            kind: "user" | "token";
            roles: {
                [key: string]: "viewer" | "operator" | "editor" | "admin";
            };
            provider?: string;
            csrf_token?: string;
        };
        PasswordRequest: {
            old_password: string;
            password: string;
        };
        PersonalTokens: {
            items: components["schemas"]["PersonalToken"][];
        };
        GroupPage: {
            items: components["schemas"]["Group"][];
            next?: string;
        };
        Group: {
            name: string;
            roles: {
                [key: string]: "viewer" | "operator" | "editor" | "admin";
            };
        };
        GroupRequest: {
            roles: {
                [key: string]: "viewer" | "operator" | "editor" | "admin";
            };
        };
        UserPage: {
            items: components["schemas"]["User"][];
            next?: string;
        };
        User: {
            name: string;
            roles: {
                [key: string]: "viewer" | "operator" | "editor" | "admin";
            };
            created: string;
            by?: string;
            version: number;
            provider?: string;
            groups?: string[];
            checked?: string;
            last_admin?: boolean;
            removed_apps?: string[];
            password?: string;
            warnings?: string[];
        };
        UserRequest: {
            roles?: {
                [key: string]: "viewer" | "operator" | "editor" | "admin";
            };
            password?: string;
        };
        TokenPage: {
            items: components["schemas"]["Token"][];
            next?: string;
        };
        Token: {
            name: string;
            roles: {
                [key: string]: "viewer" | "operator" | "editor" | "admin";
            };
            created: string;
            by?: string;
            expires?: string;
            expired?: boolean;
            removed_apps?: string[];
            jobs?: string[];
            removed_jobs?: string[];
            token?: string;
        };
        TokenRequest: {
            name: string;
            roles?: {
                [key: string]: "viewer" | "operator" | "editor" | "admin";
            };
            jobs?: string[];
            expires?: string;
        };
        AuditEntryPage: {
            items: components["schemas"]["AuditEntry"][];
            next?: string;
        };
        AuditEntry: {
            id: number;
            at: string;
            by: string;
            action: string;
            kind: string;
            name: string;
            app?: string;
            fields: components["schemas"]["FieldChange"][];
        };
        Info: {
            version: string;
            now: string;
            zone: string;
            shared_token: boolean;
            routes: string[];
            strategies: string[];
        };
        Overview: {
            jobs: components["schemas"]["JobTotals"];
            attention: components["schemas"]["Job"][];
            upcoming: components["schemas"]["Job"][];
            idle_apps: string[];
            warnings: string[];
        };
        JobTotals: {
            total: number;
            paused: number;
            failing: number;
        };
        RunCounts: {
            items: components["schemas"]["RunCount"][];
        };
        RunCount: {
            at: string;
            states: {
                [key: string]: number;
            };
            lateness?: components["schemas"]["Spread"];
            duration?: components["schemas"]["Spread"];
        };
        Spread: {
            count: number;
            mean_ms: number;
            max_ms: number;
        };
        Cluster: {
            store: "sqlite" | "postgres" | "mysql";
            format: number;
            partitions: number;
            unowned: number;
            nodes: components["schemas"]["Node"][];
        };
        Node: {
            id: string;
            name: string;
            url?: string;
            version: string;
            started: string;
            seen: string;
            live: boolean;
            stopping: boolean;
            format: number;
            lease_ms: number;
            skew_ms: number;
            partitions: number[];
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    listJobs: {
        parameters: {
            query?: {
                app?: string;
                q?: string;
                id?: number;
                kind?: "job" | "workflow";
                state?: "paused" | "active" | "failing";
                tag?: string;
                owner?: string;
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["JobPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    pauseJobs: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["BulkPauseRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkPaused"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resumeJobs: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["BulkPauseRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkPaused"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    triggerJobs: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["BulkTriggerRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkTriggered"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getJob: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putJob: {
        parameters: {
            query?: {
                dry_run?: boolean;
            };
            header?: {
                "If-Match"?: string;
            };
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["JobFields"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteJob: {
        parameters: {
            query?: never;
            header?: {
                "If-Match"?: string;
            };
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getJobYaml: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Yaml"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listJobVersions: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["JobVersionPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getJobDiff: {
        parameters: {
            query?: {
                from?: number;
                to?: number;
                rollback?: boolean;
            };
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["JobDiff"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    rollBackJob: {
        parameters: {
            query?: never;
            header?: {
                "If-Match"?: string;
            };
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RollbackRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    pauseJob: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PauseRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resumeJob: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PauseRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    triggerJob: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["TriggerRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Triggered"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    cancelFiring: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["CancelRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Cancelled"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listDelayed: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DelayedFirings"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getBackfill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WaitingInstants"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    backfillJob: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["BackfillRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Backfill"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    cancelBackfill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["CancelBackfillRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BackfillCancelled"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    killJob: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Killed"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    previewSchedule: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PreviewRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Preview"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listRuns: {
        parameters: {
            query?: {
                app?: string;
                job?: string;
                state?: string;
                since?: string;
                until?: string;
                ended_since?: string;
                ended_until?: string;
                firing?: number;
                key?: string;
                parent?: number;
                executor?: string;
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RunPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getRun: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getRunLog: {
        parameters: {
            query?: {
                from?: number;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Log"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    killRun: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getRetrySteps: {
        parameters: {
            query?: {
                step?: string;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RetrySteps"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    retryRun: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RetryRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    skipStep: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SkipRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getFiring: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Firing"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getStatus: {
        parameters: {
            query?: {
                app?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listAlerts: {
        parameters: {
            query?: {
                app?: string;
                job?: string;
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AlertPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    acknowledgeAlerts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["AcknowledgeRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MarkedJobs"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    unacknowledgeAlerts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ChosenJobs"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MarkedJobs"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    silenceAlerts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SilenceRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MarkedJobs"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    unsilenceAlerts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ChosenJobs"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MarkedJobs"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listSilences: {
        parameters: {
            query?: {
                app?: string;
                job?: string;
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SilencePage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    retryRuns: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RetryRunsRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RetriedRuns"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listApps: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AppPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getApp: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["App"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putApp: {
        parameters: {
            query?: {
                dry_run?: boolean;
            };
            header?: {
                "If-Match"?: string;
            };
            path: {
                app: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["AppFields"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["App"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["App"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteApp: {
        parameters: {
            query?: never;
            header?: {
                "If-Match"?: string;
            };
            path: {
                app: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getAppToken: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AppToken"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    rotateAppToken: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RotateTokenRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AppToken"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listSecrets: {
        parameters: {
            query?: {
                app?: string;
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SecretPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getSecret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Secret"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putSecret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SecretRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Secret"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Secret"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteSecret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listExecutors: {
        parameters: {
            query?: {
                app?: string;
                q?: string;
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ExecutorPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    drainExecutor: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["DrainRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Drain"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resumeExecutor: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                app: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["DrainRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Drain"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    apply: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ApplyRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Applied"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    export: {
        parameters: {
            query?: {
                app?: string;
                ids?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["JobFile"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    parseJobFile: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ParseRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["JobFile"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getJobFileSchema: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Document"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listChannels: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getChannel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Channel"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putChannel: {
        parameters: {
            query?: {
                dry_run?: boolean;
            };
            header?: {
                "If-Match"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ChannelFields"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Channel"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Channel"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteChannel: {
        parameters: {
            query?: never;
            header?: {
                "If-Match"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    testChannel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelTest"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listCalendars: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CalendarPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getCalendar: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Calendar"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putCalendar: {
        parameters: {
            query?: {
                dry_run?: boolean;
            };
            header?: {
                "If-Match"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["CalendarFields"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Calendar"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Calendar"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteCalendar: {
        parameters: {
            query?: never;
            header?: {
                "If-Match"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listSignInMethods: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignInMethods"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    logIn: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["LoginRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PersonalToken"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getCaller: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Caller"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    signIn: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SignInRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Caller"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    signOut: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    setPassword: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PasswordRequest"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listPersonalTokens: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PersonalTokens"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deletePersonalToken: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listGroups: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GroupPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putGroup: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["GroupRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Group"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Group"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteGroup: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listUsers: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getUser: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    putUser: {
        parameters: {
            query?: {
                keep_admin?: boolean;
            };
            header?: {
                "If-Match"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["UserRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteUser: {
        parameters: {
            query?: {
                keep_admin?: boolean;
            };
            header?: {
                "If-Match"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listTokens: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TokenPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    createToken: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["TokenRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Token"];
                };
            };
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Token"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deleteToken: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listAudit: {
        parameters: {
            query?: {
                app?: string;
                by?: string;
                name?: string;
                since?: string;
                until?: string;
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuditEntryPage"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getInfo: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Info"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getOverview: {
        parameters: {
            query?: {
                app?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Overview"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    listCounts: {
        parameters: {
            query?: {
                app?: string;
                since?: string;
                until?: string;
                step?: "hour" | "day";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RunCounts"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getCluster: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Cluster"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getBackup: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": string;
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    getOpenApi: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Document"];
                };
            };
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
