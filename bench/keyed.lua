-- For wrk, with the arguments TOKEN APP JOBS AT: triggers the jobs in turn, each time with a new key.
local heads, sent, at = {}, 0, ""

function init(arguments)
    for index = 1, tonumber(arguments[3]) do
        heads[index] = string.format(
            "POST /api/v1/apps/%s/jobs/job-%d/trigger HTTP/1.1\r\nHost: bench\r\n"
                .. "Authorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: ",
            arguments[2], index - 1, arguments[1])
    end
    at = arguments[4] == "now" and "" or string.format(', "at": "%s"', arguments[4])
end

function request()
    sent = sent + 1
    local body = string.format('{"key": "%08x-%d"%s}', math.random(2 ^ 31 - 1), sent, at)
    return heads[sent % #heads + 1] .. #body .. "\r\n\r\n" .. body
end

function done(summary, latency)
    local errors = summary.errors
    print(string.format(
        '{"replies": %d, "failed": %d, "seconds": %f, "p99_ms": %f}',
        summary.requests - errors.status, errors.status + errors.read + errors.write + errors.timeout,
        summary.duration / 1e6, latency:percentile(99) / 1000))
end
