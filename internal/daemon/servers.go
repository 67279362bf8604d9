package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/util/cert"

	"syncd/internal/providers"
)

// serve opens the listeners, so that a taken port stops the start, and serves until ctx ends.
func (d *daemon) serve(ctx context.Context, group *errgroup.Group) error {
	probes := http.NewServeMux()
	probes.Handle("/healthz", probe(d.live))
	probes.Handle("/readyz", probe(d.ready))

	profiles := http.NewServeMux()
	profiles.HandleFunc("/debug/pprof/", pprof.Index)
	profiles.HandleFunc("/debug/pprof/profile", pprof.Profile)
	profiles.HandleFunc("/debug/pprof/trace", pprof.Trace)

	metrics, secure, err := d.metricsServer()
	if err != nil {
		return err
	}
	var eventsSecure *tls.Config
	if dir := d.Events.CertDir; dir != "" {
		files := Servers{CertDir: dir, CertName: "tls.crt", KeyName: "tls.key"}
		eventsSecure, err = files.secure("--events-cert-dir")
		if err != nil {
			return err
		}
	}
	return errors.Join(
		d.listen(ctx, group, "--live-addr", d.Servers.Probes, probes, nil),
		d.listen(ctx, group, "--metrics-addr", d.Servers.Metrics, metrics, secure),
		d.listen(ctx, group, "--pprof-addr", d.Servers.Pprof, profiles, nil),
		d.listen(ctx, group, "--events-addr", d.Events.Address, d.notifications.Handler(), eventsSecure),
	)
}

func (d *daemon) listen(ctx context.Context, group *errgroup.Group, flag, address string, handler http.Handler, secure *tls.Config) error {
	if address == "" || address == "0" {
		return nil
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	d.Stores.Transports.Protect(listener.Addr().(*net.TCPAddr).AddrPort())
	server := &http.Server{
		Handler:           providers.RefuseGuarded(handler),
		TLSConfig:         secure,
		Protocols:         &http.Protocols{},
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(d.Servers.HTTP2)
	context.AfterFunc(ctx, func() { _ = server.Close() })
	group.Go(func() (err error) {
		if secure == nil {
			err = server.Serve(listener)
		} else {
			err = server.ServeTLS(listener, "", "")
		}
		if errors.Is(err, http.ErrServerClosed) {
			return nil
		}
		return fmt.Errorf("%s: %w", flag, err)
	})
	return nil
}

func (d *daemon) metricsServer() (http.Handler, *tls.Config, error) {
	var handler http.Handler = d.metrics
	if d.Servers.MetricsAuth {
		handler = d.reviewClient.Authorize(handler)
	}
	mux := http.NewServeMux()
	mux.Handle("/metrics", handler)
	if !d.Servers.MetricsSecure {
		return mux, nil, nil
	}
	secure, err := d.Servers.secure("--metrics-cert-dir")
	return mux, secure, err
}

// secure tries the certificate once, so that a bad one stops the start.
func (s Servers) secure(flag string) (*tls.Config, error) {
	load, err := s.certificate()
	if err == nil {
		_, err = load(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: load}, nil
}

// certificate reads the files at each handshake, so that a renewal takes effect. Without files it signs its own.
func (s Servers) certificate() (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	if s.CertDir != "" {
		return func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(filepath.Join(s.CertDir, s.CertName), filepath.Join(s.CertDir, s.KeyName))
			return &pair, err
		}, nil
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	return func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &pair, nil }, err
}
