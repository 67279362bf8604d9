package main

import (
	"context"
	"fmt"
	"time"
)

// workload is what the flags describe.
type workload struct {
	n, stores         int
	provider          string
	interval, latency time.Duration
	hung, fanOut      bool
	events, hostile   bool
	quota, stages     bool
	largeValues       bool
}

var usual = workload{n: 2000, provider: "sm", interval: time.Hour, latency: 20 * time.Millisecond}

func (w workload) String() string {
	if w.hostile {
		return "every hostile tenant at once"
	}
	if w.largeValues {
		return fmt.Sprintf("a restart over %d values of %d kB", w.n, largeValue/1000)
	}
	text := fmt.Sprintf("-n %d -provider %s -interval %s -latency %s", w.n, w.provider, w.interval, w.latency)
	if w.stores > 0 {
		text += fmt.Sprint(" -stores ", w.stores)
	}
	if w.hung {
		text += " -hung"
	}
	if w.fanOut {
		text += " -fan-out"
	}
	if w.stages {
		text += " -stages"
	}
	if w.quota {
		text += " -quota"
	}
	if w.events {
		text += " -events"
	}
	return text
}

func usualBut(change func(*workload)) workload {
	w := usual
	change(&w)
	return w
}

// scenario is a workload with the most that its figures may be. The target of a figure that
// has a floor is a multiple of that floor.
type scenario struct {
	name string
	workload
	targets map[string]float64
}

const cpuGrowth = "cold.cpu_over_a_tenth_of_n"

var scenarios = []scenario{
	{"first-sync", usualBut(func(w *workload) { w.n = 10000 }), map[string]float64{
		"cold.seconds": 1.15, "cold.cpu_seconds": 0.2, "cold.peak_rss_mib": 70, "cold.cloud_calls": 750, "cold.kube_writes": 30050, cpuGrowth: 12,
		"restart.new_secret_seconds": 0.03, "restart.secret_writes": 1, "restart.cloud_calls": 6,
	}},
	{"refresh", usualBut(func(w *workload) { w.interval = 30 * time.Second }), map[string]float64{
		"refresh.cloud_calls": 130, "refresh.kube_writes": 300, "refresh.secret_writes": 4,
		"refresh.new_secret_worst_seconds": 0.07, "refresh.staleness_intervals": 1.1,
	}},
	{"ps", usualBut(func(w *workload) { w.provider = "ps" }), map[string]float64{"cold.cloud_calls": 2200, "cold.seconds": 1.4}},
	{"ps-refresh", usualBut(func(w *workload) {
		w.provider = "ps"
		w.interval = 30 * time.Second
	}), map[string]float64{"refresh.cloud_calls": 300}},
	{"gcp", usualBut(func(w *workload) { w.provider = "gcp" }), map[string]float64{"cold.cloud_calls": 2200, "cold.seconds": 1.4}},
	{"stores", usualBut(func(w *workload) {
		w.n = 10000
		w.stores = 1000
	}), nil},
	{"fan-out", usualBut(func(w *workload) {
		w.n = 1000
		w.fanOut = true
	}), map[string]float64{"cold.cloud_calls": 100, cpuGrowth: 12}},
	{"stages", usualBut(func(w *workload) {
		w.n = 1000
		w.fanOut = true
		w.stages = true
	}), map[string]float64{
		"stages.cpu_over_a_tenth_of_n": 12, "stages.requests_over_a_tenth_of_n": 12, "stages.restarts_each": 1, "stages.restarts_at_once": 10,
	}},
	{"events", usualBut(func(w *workload) {
		w.n = 10000
		w.events = true
	}), map[string]float64{
		"events.p99_seconds": 1, "events.secret_writes_each": 1, "events.peak_rss_mib": 70,
	}},
	{"quota", usualBut(func(w *workload) {
		w.n = 200
		w.stores = 200
		w.provider = "ps"
		w.interval = time.Minute
		w.quota = true
	}), map[string]float64{"quota.failed_syncs": 0, "quota.throttled_calls": 0, "quota.bystander_throttled_calls": 0}},
	// The margin is for the noise in times of some tens of milliseconds.
	{"hung", usualBut(func(w *workload) {
		w.n = 1000
		w.hung = true
	}), map[string]float64{"hung.new_secret_seconds": 1.25}},
	{"large-values", usualBut(func(w *workload) {
		w.n = 150
		w.largeValues = true
	}), map[string]float64{"values.restart_peak_rss_mib": 256}},
	// One stall spoils only one probe, which the median would not show. The slowest is noisy, so its target is wide.
	{"hostile", usualBut(func(w *workload) {
		w.n = 0
		w.hostile = true
	}), map[string]float64{
		"hostile.new_secret_seconds": 3, "hostile.new_secret_worst_seconds": 20,
		"hostile.peak_rss_mib": 256, "hostile.lease_losses": 0, "hostile.shutdown_seconds": 10,
	}},
}

// large takes as long as half of the others together, so it runs only if it is named.
var large = scenario{"large", usualBut(func(w *workload) { w.n = 50000 }), map[string]float64{"cold.peak_rss_mib": 180}}

// measure does one run, on a new cluster.
func (s scenario) measure(ctx context.Context, daemonFlags []string) (figures, error) {
	if s.name == large.name {
		return withFleet(ctx, s.workload, daemonFlags, (*fleet).measureColdSync)
	}
	if s.hung {
		return withFleet(ctx, s.workload, daemonFlags, (*fleet).measureHungStore)
	}
	if s.hostile {
		return withFleet(ctx, s.workload, daemonFlags, (*fleet).measureHostileTenants)
	}
	if s.largeValues {
		return withFleet(ctx, s.workload, daemonFlags, (*fleet).measureLargeValues)
	}
	if s.quota {
		return withFleet(ctx, s.workload, daemonFlags, (*fleet).measureQuota)
	}
	if s.events {
		return withFleet(ctx, s.workload, daemonFlags, (*fleet).measureEvents)
	}
	if s.stages {
		return s.measureStagesTwice(ctx, daemonFlags)
	}
	whole := (*fleet).measureLifeCycle
	cold := (*fleet).measureColdSync
	if s.fanOut {
		whole = (*fleet).measureFanOut
		cold = (*fleet).measureFanOut
	}
	result, err := withFleet(ctx, s.workload, daemonFlags, whole)
	if err != nil || s.targets[cpuGrowth] == 0 {
		return result, err
	}
	tenth := s.workload
	tenth.n /= 10
	small, err := withFleet(ctx, tenth, daemonFlags, cold)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"seconds", "cpu_seconds", "cloud_calls"} {
		result.add("tenth."+name, small.value("cold."+name))
	}
	result.add(cpuGrowth, result.value("cold.cpu_seconds")/small.value("cold.cpu_seconds"))
	return result, nil
}

// measureStagesTwice compares a rotation with one over a tenth of the namespaces.
func (s scenario) measureStagesTwice(ctx context.Context, daemonFlags []string) (figures, error) {
	result, err := withFleet(ctx, s.workload, daemonFlags, (*fleet).measureStages)
	if err != nil {
		return nil, err
	}
	tenth := s.workload
	tenth.n = max(tenth.n/10, 1)
	small, err := withFleet(ctx, tenth, daemonFlags, (*fleet).measureStages)
	if err != nil {
		return nil, err
	}
	result.add("stages.cpu_over_a_tenth_of_n", result.value("stages.cpu_seconds")/small.value("stages.cpu_seconds"))
	result.add("stages.requests_over_a_tenth_of_n", result.value("stages.kube_requests")/small.value("stages.kube_requests"))
	return result, nil
}
