package belfry

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"belfry/internal/link"
)

// settings are an Executor's fields, checked and with their defaults.
type settings struct {
	profile      link.Profile
	servers      []string
	token        string
	tls          *tls.Config
	grace        time.Duration
	log          *slog.Logger
	declarations []link.Declaration
}

func (e *Executor) settings() (*settings, error) {
	if e.mistake != nil {
		return nil, e.mistake
	}
	s := &settings{grace: cmp.Or(e.Grace, 30*time.Second), log: cmp.Or(e.Logger, slog.Default())}
	var err error
	if s.profile, err = e.profile(); err != nil {
		return nil, err
	}
	if s.servers, err = serversOf(e.Servers); err != nil {
		return nil, err
	}
	if s.token, err = tokenOf(e.Token, "BELFRY_APP_TOKEN"); err != nil {
		return nil, err
	}
	if s.tls, err = trusting(e.TLSConfig, e.CAFile); err != nil {
		return nil, err
	}
	s.declarations, err = e.declarations(s.profile.App)
	return s, err
}

func (e *Executor) profile() (link.Profile, error) {
	host, _ := os.Hostname() // Without one, the name is refused as empty.
	var random [12]byte
	if _, err := rand.Read(random[:]); err != nil {
		return link.Profile{}, err
	}
	p := link.Profile{
		Sender: link.Sender{
			App:         cmp.Or(e.App, os.Getenv("BELFRY_APP")),
			Executor:    cmp.Or(e.Name, os.Getenv("BELFRY_NAME"), host),
			Incarnation: hex.EncodeToString(random[:]),
		},
		Version:  Version,
		Capacity: cmp.Or(e.Capacity, 16),
		Labels:   maps.Clone(e.Labels),
		CPU:      e.CPU,
		Memory:   e.Memory,
	}
	p.Handlers, p.Types = e.handlers.names()
	switch {
	case p.App == "":
		return p, errors.New("no app is named: set Executor.App or BELFRY_APP")
	case p.Capacity < 1 || p.Capacity > link.MaxCapacity:
		return p, fmt.Errorf("the capacity must be from 1 to %d", link.MaxCapacity)
	case !(p.CPU >= 0 && p.CPU <= link.MaxCapacity):
		return p, fmt.Errorf("the cores must number from 0 to %d", link.MaxCapacity)
	case p.Memory < 0 || p.Memory > 1<<50:
		return p, errors.New("the memory must be from 0 to 1 PiB")
	case len(p.Labels) > link.MaxLabels:
		return p, fmt.Errorf("an executor has at most %d labels", link.MaxLabels)
	}
	for key, value := range p.Labels {
		if err := checkName("a label's key", key); err != nil {
			return p, err
		}
		if link.Repair(value) != value {
			return p, fmt.Errorf("the value of label '%s' must be UTF-8", key)
		}
	}
	return p, cmp.Or(checkName("the app's name", p.App), checkName("the executor's name", p.Executor))
}

func checkName(what, name string) error {
	if name == "" || len(name) > link.MaxName || link.Repair(name) != name {
		return fmt.Errorf("%s must be 1 to %d bytes of UTF-8", what, link.MaxName)
	}
	return nil
}

func serversOf(given []string) ([]string, error) {
	list := cmp.Or(strings.Join(given, ","), os.Getenv("BELFRY_SERVER"), "http://127.0.0.1:8080")
	var servers []string
	for _, server := range strings.Split(list, ",") {
		if server = strings.TrimSpace(server); server == "" {
			continue
		}
		if strings.Contains(server, "@") {
			return nil, errors.New("the server must not hold a user or password")
		}
		parsed, err := url.Parse(server)
		if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
			return nil, fmt.Errorf("the server '%s' is not a URL such as http://host:8080", server)
		}
		servers = append(servers, strings.TrimRight(server, "/"))
	}
	if len(servers) == 0 {
		return nil, errors.New("the list of servers is empty")
	}
	return servers, nil
}

// tokenOf falls back on the variable, and then on the file that VARIABLE_FILE names.
func tokenOf(given, variable string) (string, error) {
	token := cmp.Or(given, os.Getenv(variable))
	if path := os.Getenv(variable + "_FILE"); token == "" && path != "" {
		content, err := os.ReadFile(path)
		if err != nil {
			return "", fmt.Errorf("%s_FILE: %w", variable, err)
		}
		token = strings.TrimPrefix(string(content), "\uFEFF")
	}
	if token = strings.TrimSpace(token); strings.ContainsFunc(token, unicode.IsControl) {
		return "", errors.New("the token must be one line")
	}
	return token, nil
}

func trusting(config *tls.Config, caFile string) (*tls.Config, error) {
	if caFile == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("the CA file: %w", err)
	}
	config = cmp.Or(config, &tls.Config{}).Clone()
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("the CA file '%s' holds no PEM certificate", caFile)
	}
	return config, nil
}
