package uses

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"syncd/internal/controller/rollout/workload"
)

// lastChange is when a Secret got its present data. It is zero for one that does not exist.
type lastChange struct {
	at time.Time
	// replaced says that it had other data before.
	replaced bool
}

// mayHoldOldValue reports whether a pod has read a Secret before its last change.
func mayHoldOldValue(pod *corev1.Pod, secret string, change lastChange) bool {
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	unscheduled := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse
	})
	if finished || unscheduled {
		return false
	}
	return slices.ContainsFunc(readTimes(pod, secret), func(read time.Time) bool {
		// The times have whole seconds. Within one, only a pod that is itself that new came after the change.
		sameSecond := read.Equal(change.at) && change.replaced && pod.CreationTimestamp.Time.Before(change.at)
		return change.at.IsZero() || read.Before(change.at) || sameSecond
	})
}

// readTimes gives, for each container that has read a Secret, the time at which it did.
func readTimes(pod *corev1.Pod, secret string) (times []time.Time) {
	podStart := pod.CreationTimestamp.Time
	if pod.Status.StartTime != nil {
		podStart = pod.Status.StartTime.Time
	}
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	for i, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		mounts := mountsOf(pod, &container, secret)
		if len(mounts) == 0 && !workload.PodUses(&corev1.PodSpec{Containers: []corev1.Container{container}}, secret) {
			continue
		}
		// A file that is mounted by its subPath follows no change.
		isFrozen := slices.ContainsFunc(mounts, func(mount corev1.VolumeMount) bool { return mount.SubPath != "" || mount.SubPathExpr != "" })
		at := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == container.Name })
		if at < 0 || isFrozen {
			times = append(times, podStart)
			continue
		}
		// A container that is not running reads anew when it starts. An init container does not start
		// again, and may have left the value in a file.
		isInit := i < len(pod.Spec.InitContainers)
		if state := statuses[at].State; state.Running != nil {
			times = append(times, state.Running.StartedAt.Time)
		} else if state.Terminated != nil && isInit {
			times = append(times, state.Terminated.StartedAt.Time)
		}
	}
	return times
}

func mountsOf(pod *corev1.Pod, container *corev1.Container, secret string) (mounts []corev1.VolumeMount) {
	for _, volume := range pod.Spec.Volumes {
		if !workload.PodUses(&corev1.PodSpec{Volumes: []corev1.Volume{volume}}, secret) {
			continue
		}
		for _, mount := range container.VolumeMounts {
			if mount.Name == volume.Name {
				mounts = append(mounts, mount)
			}
		}
	}
	return mounts
}
