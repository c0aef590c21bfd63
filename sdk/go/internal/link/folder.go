package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var errInUse = errors.New("it is in use by another executor")

// Folder is where reports outlast the process. Its layout is that of libbelfry.
type Folder struct {
	path        string
	lock        *os.File
	predecessor string // the incarnation that last held the lock, and so is dead
	lastNumber  int64
}

// savedCopy is some files, which are removed when the last of the runs or batches in them is acknowledged.
type savedCopy struct {
	paths   []string
	holders int
}

func (c *savedCopy) release() {
	if c.holders--; c.holders == 0 {
		for _, path := range c.paths {
			_ = os.Remove(path) // One that stays is sent again by the next start, which is harmless.
		}
	}
}

// OpenFolder creates the folder if need be, and locks it until Close.
func OpenFolder(path string, sender Sender) (*Folder, error) {
	f := &Folder{path: path}
	err := f.takeLock()
	if err == nil {
		err = f.succeed(sender)
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("the data folder '%s' cannot be used: %w", path, err)
	}
	return f, nil
}

// Close lets another executor use the folder.
func (f *Folder) Close() {
	_ = f.lock.Close() // Nothing was written to it.
}

func (f *Folder) takeLock() (err error) {
	if err = os.MkdirAll(filepath.Join(f.path, "reports"), 0o700); err != nil {
		return err
	}
	if f.lock, err = os.OpenFile(filepath.Join(f.path, "executor.lock"), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	// A process that was just killed may hold the lock for a moment.
	for tries := 100; ; tries-- {
		if err = tryLock(f.lock); !errors.Is(err, errInUse) || tries == 0 {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// succeed checks the names, because a folder that was copied from a live executor proves nothing.
func (f *Folder) succeed(sender Sender) error {
	path, names := filepath.Join(f.path, "incarnation"), sender.App+"/"+sender.Executor+" "
	text, _ := os.ReadFile(path) // A new folder has none.
	if last, ok := strings.CutPrefix(string(text), names); ok {
		f.predecessor = Cut(Repair(strings.TrimSpace(last)), MaxName)
	}
	return writeDurably(path, []byte(names+sender.Incarnation+"\n"))
}

func writeDurably(path string, text []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	parent, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

// inherit returns the app's reports that earlier processes left, oldest first.
func (f *Folder) inherit(app string, log *slog.Logger) []*batch {
	entries, err := os.ReadDir(filepath.Join(f.path, "reports"))
	if err != nil {
		log.Warn("belfry: ignoring the saved reports: " + err.Error())
	}
	var batches []*batch
	for _, entry := range entries {
		stem, isJSON := strings.CutSuffix(entry.Name(), ".json")
		number, err := strconv.ParseInt(stem, 10, 64)
		if !isJSON || err != nil {
			continue
		}
		f.lastNumber = max(f.lastNumber, number)
		path := filepath.Join(f.path, "reports", entry.Name())
		b := &batch{copies: []*savedCopy{{paths: []string{path}, holders: 1}}}
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &b.report)
		}
		if err != nil {
			log.Warn(fmt.Sprintf("belfry: ignoring %s: %v", path, err))
		} else if b.App == app {
			batches = append(batches, b)
		}
	}
	return batches
}

// save writes all of the reports or none. On a disk that is nearly full, it leaves their output out.
func (f *Folder) save(holders int, reports ...report) (*savedCopy, error) {
	saved := &savedCopy{holders: holders}
	for _, r := range reports {
		text := encode(r)
		if !hasRoomForOutput(f.path, len(text)) {
			if len(r.Results) == 0 {
				continue
			}
			text = encode(report{Sender: r.Sender, Results: r.Results})
		}
		f.lastNumber++
		path := filepath.Join(f.path, "reports", fmt.Sprintf("%012d.json", f.lastNumber))
		if err := writeDurably(path, text); err != nil {
			saved.holders = 1
			saved.release()
			return nil, err
		}
		saved.paths = append(saved.paths, path)
	}
	return saved, nil
}
