-- For wrk, with the arguments TOKEN APP JOBS: triggers job-0, job-1 and so on in turn.
local requests, sent = {}, 0

function init(arguments)
    local headers = { Authorization = "Bearer " .. arguments[1], ["Content-Type"] = "application/json" }
    for index = 1, tonumber(arguments[3]) do
        local path = string.format("/api/v1/apps/%s/jobs/job-%d/trigger", arguments[2], index - 1)
        requests[index] = wrk.format("POST", path, headers, "{}")
    end
end

function request()
    sent = sent + 1
    return requests[sent % #requests + 1]
end

function done(summary, latency)
    local errors = summary.errors
    print(string.format(
        '{"replies": %d, "refused": %d, "unanswered": %d, "seconds": %f, "p99_ms": %f}',
        summary.requests, errors.status, errors.read + errors.write + errors.timeout,
        summary.duration / 1e6, latency:percentile(99) / 1000))
end
