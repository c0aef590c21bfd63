package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"belfry"
)

func actAsClient(settings map[string]string) {
	if err := call(context.Background(), settings); err != nil {
		word, refusal := "error", &belfry.APIError{}
		if errors.Is(err, belfry.ErrInDoubt) {
			word = "doubt"
		}
		errors.As(err, &refusal)
		fmt.Println(word, refusal.Status, err)
	}
}

func call(ctx context.Context, settings map[string]string) error {
	duration := func(key string) time.Duration { return time.Duration(number(settings[key])) * time.Millisecond }
	client := belfry.Client{RepeatFor: duration("repeat")}
	if settings["timeout"] != "" {
		client.HTTPClient = &http.Client{Timeout: duration("timeout")}
	}
	if job := settings["cancel"]; job != "" {
		err := client.Cancel(ctx, job, settings["key"])
		if err == nil {
			fmt.Println("cancelled")
		}
		return err
	}
	options := &belfry.TriggerOptions{Params: settings["params"], Key: settings["key"], Delay: duration("delay")}
	options.At, _ = time.Parse(time.RFC3339, settings["at"]) // Without one, it stays zero.
	if day, ok := settings["input"]; ok {
		options.Inputs = map[string]string{"day": day}
	}
	triggered, err := client.Trigger(ctx, settings["trigger"], options)
	if err != nil {
		return err
	}
	fmt.Println(map[bool]string{false: "new", true: "existing"}[triggered.Existing], triggered.Firing)
	if settings["wait"] == "" {
		return nil
	}
	firing, err := client.Wait(ctx, triggered.Firing)
	fmt.Println(firing.State)
	return err
}
