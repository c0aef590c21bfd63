package link

import (
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestTheLedgerForgetsOnlyWhatWasAcknowledgedOver15SecondsAgo(t *testing.T) {
	var l ledger
	start := time.Now()
	l.age(start)
	l.take(1)
	l.take(2)
	l.settle([]Result{{ID: 1}})
	l.refuse(ack{3, 2})

	l.age(start.Add(memory))
	l.age(start.Add(2*memory - time.Millisecond))
	if !l.hasTaken(1) || !l.hasRefused(ack{3, 1}) || !l.hasRefused(ack{3, 2}) || l.hasRefused(ack{3, 3}) {
		t.Error("it forgot too soon, or refuses a higher offer")
	}
	l.age(start.Add(2 * memory))
	if l.hasTaken(1) || l.hasRefused(ack{3, 2}) || !l.hasTaken(2) {
		t.Error("it kept what is old, or forgot a run that is open")
	}
}

func TestANodeThatLacksTheStoreDoesNotShortenWhatAnotherGranted(t *testing.T) {
	var l lease
	start := time.Now()
	l.renew(start, &news{LeaseMS: 30_000})
	l.renew(start.Add(5*time.Second), &news{LeaseMS: 30_000, UnsharedMS: 60_000})

	if l.storeUntil.Sub(start) != 20*time.Second || l.until.Sub(start) != 25*time.Second {
		t.Errorf("got %v and %v", l.storeUntil.Sub(start), l.until.Sub(start))
	}
}

func TestAFullOutboxDropsOutputWhileTheNodeIsAwayButNoResult(t *testing.T) {
	o := newOutbox()
	o.setAway(true)
	piece, offset := strings.Repeat("x", 32<<10), int64(0)
	for o.AddOutput(1, offset, piece) {
		if offset += int64(len(piece)); offset > outputLimit {
			t.Fatal("output has no bound")
		}
	}
	if !o.AddOutput(2, 0, "a run that holds little") {
		t.Error("one run's output kept out another's")
	}
	added := 0
	for ; !o.isFull(); added++ {
		o.AddResult(Result{ID: int64(10 + added), Message: piece})
	}

	results, output := 0, int64(0)
	for waiting := true; waiting; waiting, _ = o.state() {
		b := o.take(Sender{})
		if results += len(b.Results); results < added && len(b.Output) > 0 {
			t.Fatal("the output of open runs went ahead of results")
		}
		for _, c := range b.Output {
			if c.ID == 1 {
				output += int64(len(c.Text))
			}
		}
		o.release(b.weight)
	}
	if results != added || output != offset || o.weight != 0 {
		t.Errorf("got %d of %d results, %d of %d bytes, and a weight of %d", results, added, output, offset, o.weight)
	}
}

func TestHalvingKeepsEveryByteInOrderAndResultsLast(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		text := strings.Repeat("a行😀", 1+random.IntN(500))
		parts := []report{{Output: []chunk{{1, 0, text}}, Results: make([]Result, random.IntN(4))}}
		wanted, got, results := len(parts[0].Results), "", 0
		for len(parts) > 0 {
			part := parts[0]
			if first, second, ok := part.halves(); ok {
				parts = append([]report{first, second}, parts[1:]...)
				continue
			}
			parts, results = parts[1:], results+len(part.Results)
			for _, c := range part.Output {
				if results > 0 || c.Offset != int64(len(got)) || Repair(c.Text) != c.Text {
					t.Fatalf("got %+v after %d bytes and %d results", c, len(got), results)
				}
				got += c.Text
			}
		}
		if got != text || results != wanted {
			t.Fatalf("got %d of %d bytes, and %d of %d results", len(got), len(text), results, wanted)
		}
	}
}

func TestAFolderNamesAPredecessorOnlyOfTheSameName(t *testing.T) {
	path := t.TempDir()
	for _, c := range []struct{ name, incarnation, predecessor string }{{"a", "1", ""}, {"a", "2", "1"}, {"b", "3", ""}} {
		folder, err := OpenFolder(path, Sender{"demo", c.name, c.incarnation})
		if err != nil {
			t.Fatal(err)
		}
		if folder.predecessor != c.predecessor || len(folder.inherit("demo", slog.Default())) != 0 {
			t.Errorf("%+v: got the predecessor %q", c, folder.predecessor)
		}
		folder.Close()
	}
}
