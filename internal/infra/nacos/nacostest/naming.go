package nacostest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"
	"unicode/utf16"
)

const (
	unhealthyAfter, removedAfter = 15 * time.Second, 30 * time.Second
	maxMetadataLength            = 1024
)

// service holds instances of one kind, which the first decides.
type service struct {
	ephemeral bool
	instances map[string]instance
}

type instance struct {
	ip       string
	port     int
	metadata map[string]string
	at       time.Time
	member   int
}

func serviceName(form url.Values) name {
	return name{cmp.Or(form.Get("namespaceId"), "public"), cmp.Or(form.Get("groupName"), "DEFAULT_GROUP"), form.Get("serviceName")}
}

func isEphemeral(form url.Values) bool { return form.Get("ephemeral") != "false" }

func addressOf(form url.Values) string { return form.Get("ip") + ":" + form.Get("port") }

// Instances returns the addresses of the ephemeral instances, or else of the persistent ones.
func (s *Server) Instances(ephemeral bool) (addresses []string) {
	s.locked(func() {
		for _, svc := range s.services {
			s.expire(svc)
			if svc.ephemeral == ephemeral {
				addresses = slices.AppendSeq(addresses, maps.Keys(svc.instances))
			}
		}
	})
	slices.Sort(addresses)
	return addresses
}

func (s *Server) expire(svc *service) {
	maps.DeleteFunc(svc.instances, func(_ string, inst instance) bool { return svc.ephemeral && s.now().Sub(inst.at) > removedAfter })
}

func (s *Server) register(form url.Values) (int, any) {
	inst := instance{ip: form.Get("ip"), at: s.now(), member: s.asked}
	inst.port, _ = strconv.Atoi(form.Get("port")) // It has matched its pattern.
	if json.Unmarshal([]byte(cmp.Or(form.Get("metadata"), "{}")), &inst.metadata) != nil {
		return s.misuse("the metadata is not an object of texts")
	}
	length := 0
	for key, value := range inst.metadata {
		length += len(utf16.Encode([]rune(key + value)))
	}
	if length > maxMetadataLength {
		return s.misuse("the metadata has %d characters", length)
	}
	svc := cmp.Or(s.services[serviceName(form)], &service{ephemeral: isEphemeral(form), instances: map[string]instance{}})
	if svc.ephemeral != isEphemeral(form) {
		return s.misuse("%s cannot hold both ephemeral and persistent instances", form.Get("serviceName"))
	}
	s.services[serviceName(form)] = svc
	svc.instances[addressOf(form)] = inst
	return s.success("ok", "ok")
}

// deregister succeeds even if it finds nothing, as it does when it is told the wrong kind.
func (s *Server) deregister(form url.Values) (int, any) {
	if svc := s.services[serviceName(form)]; svc != nil && svc.ephemeral == isEphemeral(form) {
		delete(svc.instances, addressOf(form))
	}
	return s.success("ok", "ok")
}

// list shows every persistent instance as healthy, as Nacos's probe of the port does even for a frozen process.
func (s *Server) list(form url.Values) (int, any) {
	asked, hosts := serviceName(form), []object{}
	svc := cmp.Or(s.services[asked], &service{})
	s.expire(svc)
	for _, inst := range svc.instances {
		if s.version == Unrouted && svc.ephemeral && inst.member != s.asked {
			continue
		}
		hosts = append(hosts, object{
			"ip": inst.ip, "port": inst.port, "weight": 1.0, "enabled": true, "ephemeral": svc.ephemeral, "clusterName": "DEFAULT",
			"healthy": !svc.ephemeral || s.now().Sub(inst.at) <= unhealthyAfter, "serviceName": asked.group + "@@" + asked.id, "metadata": inst.metadata,
		})
	}
	return s.success(object{"name": asked.group + "@@" + asked.id, "groupName": asked.group, "hosts": hosts, "valid": true}, hosts)
}
