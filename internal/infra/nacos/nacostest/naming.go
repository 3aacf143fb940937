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
	longestMetadata              = 1024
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
		for _, held := range s.services {
			s.expire(held)
			if held.ephemeral == ephemeral {
				addresses = slices.AppendSeq(addresses, maps.Keys(held.instances))
			}
		}
	})
	slices.Sort(addresses)
	return addresses
}

func (s *Server) expire(held *service) {
	maps.DeleteFunc(held.instances, func(_ string, one instance) bool { return held.ephemeral && s.now().Sub(one.at) > removedAfter })
}

func (s *Server) register(form url.Values) (int, any) {
	one := instance{ip: form.Get("ip"), at: s.now(), member: s.asked}
	one.port, _ = strconv.Atoi(form.Get("port")) // It has matched its pattern.
	if json.Unmarshal([]byte(cmp.Or(form.Get("metadata"), "{}")), &one.metadata) != nil {
		return s.misuse("the metadata is not an object of texts")
	}
	length := 0
	for key, value := range one.metadata {
		length += len(utf16.Encode([]rune(key + value)))
	}
	if length > longestMetadata {
		return s.misuse("the metadata has %d characters", length)
	}
	held := cmp.Or(s.services[serviceName(form)], &service{ephemeral: isEphemeral(form), instances: map[string]instance{}})
	if held.ephemeral != isEphemeral(form) {
		return s.misuse("%s cannot hold both ephemeral and persistent instances", form.Get("serviceName"))
	}
	s.services[serviceName(form)] = held
	held.instances[addressOf(form)] = one
	return s.success("ok", "ok")
}

// deregister succeeds even if it finds nothing, as it does when it is told the wrong kind.
func (s *Server) deregister(form url.Values) (int, any) {
	if held := s.services[serviceName(form)]; held != nil && held.ephemeral == isEphemeral(form) {
		delete(held.instances, addressOf(form))
	}
	return s.success("ok", "ok")
}

// list shows every persistent instance as healthy, as Nacos's probe of the port does even for a frozen process.
func (s *Server) list(form url.Values) (int, any) {
	asked, hosts := serviceName(form), []object{}
	held := cmp.Or(s.services[asked], &service{})
	s.expire(held)
	for _, one := range held.instances {
		if s.version == Unrouted && held.ephemeral && one.member != s.asked {
			continue
		}
		hosts = append(hosts, object{
			"ip": one.ip, "port": one.port, "weight": 1.0, "enabled": true, "ephemeral": held.ephemeral, "clusterName": "DEFAULT",
			"healthy": !held.ephemeral || s.now().Sub(one.at) <= unhealthyAfter, "serviceName": asked.group + "@@" + asked.id, "metadata": one.metadata,
		})
	}
	return s.success(object{"name": asked.group + "@@" + asked.id, "groupName": asked.group, "hosts": hosts, "valid": true}, hosts)
}
