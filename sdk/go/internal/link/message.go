// Package link is the executor's end of the protocol in docs/link.md. It knows nothing of handlers.
package link

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// The protocol's limits.
const (
	MaxBody     = 16 << 20 // bytes of a request or reply
	MaxList     = 10_000   // entries of a list
	MaxName     = 255      // bytes
	MaxLabels   = 64
	MaxCapacity = 1_000_000
	MaxMessage  = 16 << 10 // bytes of a result's or a progress's message

	MaxOutputs     = 64
	MaxOutputName  = 64
	MaxOutputsSize = 256 << 10 // bytes of the names and values of one run's outputs
)

// abilities are what a poll says that the executor understands.
var abilities = []string{"inputs", "body", "outputs"}

// Sender names an executor's process in its polls and reports.
type Sender struct {
	App         string `json:"app"`
	Executor    string `json:"executor"`
	Incarnation string `json:"incarnation"`
}

// Profile is what every poll says about the executor.
type Profile struct {
	Sender
	Version  string            `json:"version"`
	Capacity int               `json:"capacity"`
	Labels   map[string]string `json:"labels,omitempty"`
	CPU      float64           `json:"cpu,omitempty"`
	Memory   int64             `json:"memory,omitempty"`
	Handlers []string          `json:"handlers,omitempty"`
	Types    []string          `json:"types,omitempty"`
}

type ack struct {
	ID    int64 `json:"id"`
	Offer int64 `json:"offer"`
}

type poll struct {
	Profile
	Sequence    int64    `json:"sequence"`
	HeedsCutOff bool     `json:"heeds_cut_off"`
	Abilities   []string `json:"abilities"`
	Draining    bool     `json:"draining,omitempty"`
	Leaving     bool     `json:"leaving,omitempty"`
	Replaces    string   `json:"replaces,omitempty"`
	WaitMS      int64    `json:"wait_ms"`
	Accepted    []ack    `json:"accepted,omitempty"`
	Refused     []ack    `json:"refused,omitempty"`
	Cancelled   []int64  `json:"cancelled,omitempty"`
	Continuing  []int64  `json:"continuing,omitempty"`
}

// Offer is a run that a node wants started.
type Offer struct {
	ID         int64             `json:"id"`
	Offer      int64             `json:"offer"`
	Job        string            `json:"job"`
	Firing     int64             `json:"firing"`
	DueMS      int64             `json:"due_ms"`
	Attempt    int               `json:"attempt"`
	Shard      int               `json:"shard"`
	ShardCount int               `json:"shard_count"`
	ShardParam string            `json:"shard_param"`
	Params     string            `json:"params"`
	TimeoutMS  int64             `json:"timeout_ms"`
	WhenCutOff string            `json:"when_cut_off"`
	Needs      map[string]string `json:"needs"`
	Inputs     map[string]string `json:"inputs"`
	Body       string            `json:"body"`
	Task       struct {
		Handler     string            `json:"handler"`
		Properties  map[string]string `json:"properties"`
		OutputLimit *int64            `json:"output_limit"`
		Resources   struct {
			CPU    float64 `json:"cpu"`
			Memory int64   `json:"memory"`
		} `json:"resources"`
	} `json:"task"`
}

// Tether is what an executor must stay in touch with for a run to go on.
type Tether int

// The tethers, which an offer's when_cut_off chooses among.
const (
	ToAnyNode Tether = iota
	ToStore
	Untethered
)

// Tether takes a rule that it does not know for the strictest.
func (o *Offer) Tether() Tether {
	switch o.WhenCutOff {
	case "":
		return ToAnyNode
	case "continue":
		return Untethered
	}
	return ToStore
}

type news struct {
	LeaseMS    int64   `json:"lease_ms"`
	UnsharedMS int64   `json:"unshared_ms"`
	Runs       []Offer `json:"runs"`
	Reshards   []int64 `json:"reshards"`
	Cancels    []struct {
		ID  int64  `json:"id"`
		Why string `json:"why"`
	} `json:"cancels"`
}

// Result is how a run ended.
type Result struct {
	ID        int64  `json:"id"`
	State     string `json:"state"`
	Message   string `json:"message,omitempty"`
	StartedMS int64  `json:"started_ms,omitempty"`
	EndedMS   int64  `json:"ended_ms"`

	Outputs map[string]string `json:"outputs,omitempty"`
}

type chunk struct {
	ID     int64  `json:"id"`
	Offset int64  `json:"offset"`
	Text   string `json:"text"`
}

type progress struct {
	ID      int64  `json:"id"`
	Percent int    `json:"percent"`
	Message string `json:"message,omitempty"`
}

// encode leaves <, > and & as they are, which would take six bytes each.
func encode(message any) []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		panic(err) // The executor's settings were checked, and all else is text and integers.
	}
	return body.Bytes()
}

// Repair makes text fit for the link, which takes UTF-8 without NUL.
func Repair(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Cut returns as many whole characters of text as fit in size bytes.
func Cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
