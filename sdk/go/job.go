package belfry

import (
	"encoding/json"
	"fmt"
	"time"

	"belfry/internal/link"
)

// A Job is a job that is declared in code. Its fields are those of a job file, and a zero value
// leaves a field out.
type Job struct {
	Name    string
	Handler string // Default: Name.

	Cron       string
	Every      time.Duration
	FixedDelay time.Duration
	Zone       string

	Params     string
	Properties map[string]string
	Shards     int
	Timeout    time.Duration
	Retries    int

	// Fields holds any other field of a job file, such as "when_cut_off". It wins over those above.
	Fields map[string]any

	// Overwrite makes each start replace the stored job. Otherwise one that exists stays as it is,
	// so that edits in the console win.
	Overwrite bool
}

// Declare has the job created on the node once the executor runs. If the node refuses its
// definition, the Logger gets the field and the cause.
func (e *Executor) Declare(job Job) {
	if job.Handler == "" {
		job.Handler = job.Name
	}
	e.jobs = append(e.jobs, job)
}

func setUnlessZero[T comparable](fields map[string]any, name string, value T) {
	var zero T
	if value != zero {
		fields[name] = value
	}
}

func (j Job) encode() ([]byte, error) {
	fields := map[string]any{"name": j.Name, "handler": j.Handler}
	setUnlessZero(fields, "cron", j.Cron)
	setUnlessZero(fields, "every", j.Every)
	setUnlessZero(fields, "fixed_delay", j.FixedDelay)
	setUnlessZero(fields, "zone", j.Zone)
	setUnlessZero(fields, "params", j.Params)
	setUnlessZero(fields, "timeout", j.Timeout)
	setUnlessZero(fields, "retries", j.Retries)
	if len(j.Properties) > 0 {
		fields["properties"] = j.Properties
	}
	if j.Shards != 0 {
		fields["shards"] = map[string]int{"count": j.Shards}
	}
	for name, value := range j.Fields {
		fields[name] = value
	}
	for name, value := range fields {
		if duration, ok := value.(time.Duration); ok {
			if duration%time.Millisecond != 0 {
				return nil, fmt.Errorf("%s: %v is not a whole number of milliseconds", name, duration)
			}
			fields[name] = fmt.Sprintf("%dms", duration.Milliseconds())
		}
	}
	return json.Marshal(fields)
}

// declarations has one for the jobs that overwrite, and one for the others.
func (e *Executor) declarations(app string) ([]link.Declaration, error) {
	if len(e.jobs) > link.MaxList {
		return nil, fmt.Errorf("an executor declares at most %d jobs", link.MaxList)
	}
	keeping, overwriting := link.Declaration{App: app}, link.Declaration{App: app, Overwrite: true}
	for _, job := range e.jobs {
		if err := checkName("a job's name", job.Name); err != nil {
			return nil, err
		}
		if _, ok := e.handlers.byName[job.Handler]; !ok {
			return nil, fmt.Errorf("job '%s': no handler '%s' was added", job.Name, job.Handler)
		}
		encoded, err := job.encode()
		if err != nil {
			return nil, fmt.Errorf("job '%s': %w", job.Name, err)
		}
		if job.Overwrite {
			overwriting.Jobs = append(overwriting.Jobs, encoded)
		} else {
			keeping.Jobs = append(keeping.Jobs, encoded)
		}
	}
	return []link.Declaration{overwriting, keeping}, nil
}
