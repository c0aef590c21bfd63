package belfry

import (
	"fmt"
	"sync"
	"unicode/utf8"

	"belfry/internal/link"
)

const (
	defaultOutputLimit = 10 << 20
	outputPiece        = 16 << 10 // stays below a chunk's limit even if every byte is repaired
)

// sink is the outbox, or what stands for it under Call.
type sink interface {
	AddOutput(id, offset int64, text string) bool
	AddNote(id, offset int64, text string) bool
	HasRoom() bool
	SetProgress(id int64, percent int, message string)
}

// output repairs and limits a run's output. The zero value discards it.
type output struct {
	mu      sync.Mutex
	sink    sink // nil once the run has ended
	id      int64
	limit   int64
	size    int64
	dropped int64  // bytes that there was no room for, and that no note has told of
	partial string // the start of a character that the next write may complete
	isCut   bool
}

func (o *output) write(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.sink != nil && !o.isCut && text != "" {
		size := min(len(text), outputPiece)
		piece := o.partial + text[:size]
		whole := len(piece) - unfinishedSize(piece)
		text, o.partial = text[size:], piece[whole:]
		o.emit(link.Repair(piece[:whole]))
	}
}

func unfinishedSize(text string) int {
	for back := 1; back <= min(len(text), utf8.UTFMax-1); back++ {
		if tail := text[len(text)-back:]; utf8.RuneStart(tail[0]) {
			if utf8.FullRuneInString(tail) {
				break
			}
			return back
		}
	}
	return 0
}

func (o *output) emit(text string) {
	fitting := link.Cut(text, int(min(max(o.limit-o.size, 0), int64(len(text)))))
	// The note is held back with the text, or each dropped piece would leave a note behind.
	isResumed := o.dropped == 0 || o.sink.HasRoom() && o.admitToDropping()
	if !isResumed || fitting != "" && !o.sink.AddOutput(o.id, o.size, fitting) {
		o.dropped += int64(len(fitting))
		return
	}
	if o.size += int64(len(fitting)); len(fitting) < len(text) {
		o.note(fmt.Sprintf("output cut at the limit of %d bytes", o.limit))
		o.isCut = true
	}
}

func (o *output) note(words string) bool {
	text := "\n[belfry: " + words + "]\n"
	if !o.sink.AddNote(o.id, o.size, text) {
		return false
	}
	o.size += int64(len(text))
	return true
}

func (o *output) admitToDropping() bool {
	if o.dropped > 0 && o.note(fmt.Sprintf("%d bytes of output could not be kept", o.dropped)) {
		o.dropped = 0
	}
	return o.dropped == 0
}

func (o *output) setProgress(percent int, message string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sink != nil {
		o.sink.SetProgress(o.id, percent, message)
	}
}

func (o *output) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.partial != "" && !o.isCut {
		o.emit(link.Repair(o.partial))
	}
	o.admitToDropping()
	o.sink = nil
}
