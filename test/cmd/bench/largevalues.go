package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"syncd/test/cloud"
)

const (
	largeValue = 900_000
	// withoutStreamingLists has client-go list in pages, as it must with an API server that cannot stream a list.
	withoutStreamingLists = "KUBE_FEATURE_WatchListClient=false"
)

// measureLargeValues restarts the daemon over Secrets that are nearly as large as Kubernetes allows.
func (f *fleet) measureLargeValues(ctx context.Context) error {
	if err := f.syncLargeValues(ctx); err != nil {
		return err
	}
	log.Print("restart")
	f.daemon.Kill()
	daemon, err := f.bed.LaunchWith([]string{withoutStreamingLists}, f.daemonFlags...)
	if err != nil {
		return err
	}
	f.daemon = daemon
	took, err := f.probe(ctx)
	if err != nil {
		return err
	}
	pause(ctx, 10*time.Second) // The old objects are looked at after the new one.
	usage, err := f.daemon.Usage()
	if err != nil {
		return err
	}
	f.figures.add("values.new_secret_seconds", took)
	f.figures.add("values.restart_peak_rss_mib", usage.PeakMiB)
	return f.verifyLargeValues(ctx)
}

func (f *fleet) syncLargeValues(ctx context.Context) error {
	log.Printf("first sync of %d large values", f.n)
	remote := map[string]*cloud.Entry{}
	for i := range f.n {
		data := wantedData(i)
		data["password"] = strings.Repeat("x", largeValue)
		remote[nameOf(i)] = remoteEntry(data)
	}
	f.publish(remote)
	if err := f.createObjects(ctx); err != nil {
		return err
	}
	go f.watch(ctx)
	if err := f.launch(); err != nil {
		return err
	}
	return f.verifyLargeValues(ctx)
}

func (f *fleet) verifyLargeValues(ctx context.Context) error {
	return each(ctx, f.n, func(i int) error {
		if err := f.await(ctx, i); err != nil {
			return err
		}
		s, err := f.bed.Typed.CoreV1().Secrets(f.namespaceOf(i)).Get(ctx, nameOf(i), metav1.GetOptions{})
		if err == nil && len(s.Data["password"]) != largeValue {
			return fmt.Errorf("secret %s holds %d bytes, want %d", f.keyOf(i), len(s.Data["password"]), largeValue)
		}
		return err
	})
}
