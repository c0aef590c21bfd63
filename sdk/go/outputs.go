package belfry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"belfry/internal/link"
)

var outputName = regexp.MustCompile(fmt.Sprintf(`^[A-Za-z0-9_-]{1,%d}$`, link.MaxOutputName))

// outputs are the values that a run sets for later steps.
type outputs struct {
	mu      sync.Mutex
	values  map[string]string
	refusal error // of the first that was refused; it fails the run
	closed  bool
}

// SetOutput sets a value for later steps of a workflow to read. A name has up to 64 ASCII letters,
// digits, '_' and '-'. A run has up to 64 outputs, of 256 KiB in all. One that breaks a rule fails
// the run, even if its error is ignored.
func (r *Run) SetOutput(name, value string) error {
	return r.outputs.set(name, value, nil)
}

// SetOutputJSON is [Run.SetOutput] for the JSON of a value, such as the list that a for_each takes.
// As everywhere, the JSON of a nil slice is null, and not a list.
func (r *Run) SetOutputJSON(name string, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return r.outputs.set(name, strings.TrimSuffix(text.String(), "\n"), err)
}

// set takes the error of making the value, so that it counts as any other refusal.
func (o *outputs) set(name, value string, err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err = cmp.Or(err, o.check(name, value)); err != nil {
		err = fmt.Errorf("output '%.*s': %w", link.MaxOutputName, name, err)
		o.refusal = cmp.Or(o.refusal, err)
		return err
	}
	if o.values == nil {
		o.values = map[string]string{}
	}
	o.values[name] = value
	return nil
}

func (o *outputs) check(name, value string) error {
	count, size := 1, len(name)+len(value)
	for other, text := range o.values {
		if other != name {
			count, size = count+1, size+len(other)+len(text)
		}
	}
	switch {
	case o.closed:
		return errors.New("the run has ended")
	case !outputName.MatchString(name):
		return fmt.Errorf("a name has 1 to %d letters, digits, '_' and '-'", link.MaxOutputName)
	case link.Repair(value) != value:
		return errors.New("its value must be UTF-8 text")
	case count > link.MaxOutputs:
		return fmt.Errorf("a run has at most %d outputs", link.MaxOutputs)
	case size > link.MaxOutputsSize:
		return fmt.Errorf("a run's outputs have at most %d KiB in all", link.MaxOutputsSize>>10)
	}
	return nil
}

// close returns the values, which no longer change, and the refusal if there was one.
func (o *outputs) close() (map[string]string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	return o.values, o.refusal
}
