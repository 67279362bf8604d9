package rollout

import (
	"slices"
	"sync"
)

// places bounds the restarts in progress. A namespace that waits for a place is woken when it gets one.
type places struct {
	limit int
	wake  func(namespace string)

	mu     sync.Mutex
	taken  int
	shares map[string]*share
	// line has the shares that want a place, the one that has waited longest first.
	line []*share
}

// share is what one namespace has of the places.
type share struct {
	namespace string
	// running places are in use, granted ones have been set aside for it, and wanted ones are still to come.
	running, granted, wanted int
}

func (s *share) taken() int { return s.running + s.granted }

func newPlaces(limit int, wake func(namespace string)) *places {
	return &places{limit: limit, wake: wake, shares: map[string]*share{}}
}

// nextInLine returns the index of the share that gets the next place, or -1: the one that has fewest,
// and of those the first. No namespace gets more than four fifths, so that it cannot stall all others.
func nextInLine(line []*share, limit int) int {
	next := -1
	fewest := limit - limit/5
	for i, s := range line {
		if s.taken() < fewest {
			next = i
			fewest = s.taken()
		}
		if fewest == 0 {
			break
		}
	}
	return next
}

// assume adds restarts that are in progress already.
func (p *places) assume(namespace string, running int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shareOf(namespace).running += running
	p.taken += running
}

// ask says how many restarts a namespace has in progress, and how many more it could start.
func (p *places) ask(namespace string, running, wanted int) {
	p.mu.Lock()
	woken := p.update(p.shareOf(namespace), running, wanted)
	p.mu.Unlock()
	p.wakeAll(woken)
}

// take is ask, and returns how many restarts the namespace may start now. They count as running.
func (p *places) take(namespace string, running, wanted int) (granted int) {
	p.mu.Lock()
	s := p.shareOf(namespace)
	woken := p.update(s, running, wanted)
	granted = s.granted
	s.running += granted
	s.granted = 0
	p.mu.Unlock()
	p.wakeAll(slices.DeleteFunc(woken, func(other string) bool { return other == namespace }))
	return granted
}

func (p *places) shareOf(namespace string) *share {
	if p.shares[namespace] == nil {
		p.shares[namespace] = &share{namespace: namespace}
	}
	return p.shares[namespace]
}

// update returns the namespaces that have got a place.
func (p *places) update(s *share, running, wanted int) (woken []string) {
	wasInLine := s.wanted > 0
	p.taken -= s.taken()
	s.running = running
	s.granted = min(s.granted, wanted)
	s.wanted = wanted - s.granted
	p.taken += s.taken()
	switch {
	case s.wanted > 0 && !wasInLine:
		p.line = append(p.line, s)
	case s.wanted == 0 && wasInLine:
		p.line = slices.DeleteFunc(p.line, func(other *share) bool { return other == s })
	}
	if s.taken()+s.wanted == 0 {
		delete(p.shares, s.namespace)
	}
	return p.grant()
}

func (p *places) grant() (woken []string) {
	for p.taken < p.limit {
		i := nextInLine(p.line, p.limit)
		if i < 0 {
			break
		}
		s := p.line[i]
		s.granted++
		s.wanted--
		p.taken++
		p.line = slices.Delete(p.line, i, i+1)
		if s.wanted > 0 {
			p.line = append(p.line, s)
		}
		woken = append(woken, s.namespace)
	}
	return woken
}

func (p *places) wakeAll(namespaces []string) {
	for _, namespace := range namespaces {
		p.wake(namespace)
	}
}
