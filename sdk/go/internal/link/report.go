package link

import "strings"

const (
	leastChunk   = 256 // bytes of output that are not worth dividing
	leastMessage = 64  // nor of a message
	cutMark      = " [cut]"
)

type report struct {
	Sender
	Output   []chunk    `json:"output,omitempty"`
	Progress []progress `json:"progress,omitempty"`
	Results  []Result   `json:"results,omitempty"`
}

// halves divides a report, with output ahead of results. It fails on one that is too small.
func (r report) halves() (first, second report, ok bool) {
	first, second = r, r
	wanted := (len(r.Output) + len(r.Progress) + len(r.Results)) / 2
	if wanted > 0 {
		first.Output, second.Output = divide(r.Output, &wanted)
		first.Progress, second.Progress = divide(r.Progress, &wanted)
		first.Results, second.Results = divide(r.Results, &wanted)
		return first, second, true
	}
	if len(r.Output) == 0 || len(r.Output[0].Text) <= leastChunk {
		return r, r, false
	}
	whole := r.Output[0]
	front := Cut(whole.Text, len(whole.Text)/2)
	first.Output = []chunk{{whole.ID, whole.Offset, front}}
	second.Output = []chunk{{whole.ID, whole.Offset + int64(len(front)), whole.Text[len(front):]}}
	return first, second, true
}

func divide[T any](items []T, wanted *int) (front, back []T) {
	count := min(len(items), *wanted)
	*wanted -= count
	return items[:count], items[count:]
}

// isBare tells whether the result has nothing left to give up.
func (r Result) isBare() bool {
	return r.Message == "" && len(r.Outputs) == 0
}

// shortened is the result with half of its message; with none, if that is short; or else with no outputs.
func (r Result) shortened() Result {
	switch {
	case r.Message == "":
		r.Outputs = nil
	case len(r.Message) <= leastMessage:
		r.Message = ""
	default:
		r.Message = strings.TrimSuffix(Cut(r.Message, len(r.Message)/2), cutMark) + cutMark
	}
	return r
}
