package nodes

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
)

// raiseAfter lets a restart or a failover finish without an alert.
const raiseAfter = 10 * time.Second

var (
	textMissing = alert.DefineText("No ready node runs the %s service, so its requests fail and its work waits. Start a node with that role, or mend its database.",
		"没有就绪的节点运行 %s 服务，其请求将失败，任务将等待。请启动带有该角色的节点，或修复其数据库。")
	textSilent = alert.DefineText("The node %s on %s (%s) has stopped reporting, and is given no work. It has crashed, hangs or cannot reach the registry.",
		"%[2]s 上的节点 %[1]s（%[3]s）已停止上报，不再分配任务。它可能已崩溃、卡住或无法连接注册中心。")
	textRegistry = alert.DefineText("The registry of nodes does not answer from %s. Nodes go on with their last list, but none can join.",
		"%s 无法连接注册中心。各节点沿用最后的节点列表，新节点无法加入。")
)

// Conditions is an alert.Watch of services that no node runs, and of silent nodes.
func (s *Service) Conditions(context.Context) (conditions []alert.Condition, _ error) {
	listed := s.Members.Nodes()
	for _, service := range s.missing(listed) {
		conditions = append(conditions, alert.Condition{
			Kind: alert.ServiceMissing, Subject: service, Severity: alert.Critical, RaiseAfter: raiseAfter, Text: textMissing.New(service),
		})
	}
	for _, node := range listed {
		if node.Silent {
			conditions = append(conditions, alert.Condition{
				Kind: alert.NodeSilent, Subject: node.Address, Severity: alert.Warning, RaiseAfter: raiseAfter,
				Text: textSilent.New(node.Address, node.Host, strings.Join(node.Roles, ", ")),
			})
		}
	}
	return conditions, nil
}

// RegistryConditions watches whether one node reaches the registry.
func (s *Service) RegistryConditions(host string) alert.Watch {
	return func(ctx context.Context) (conditions []alert.Condition, _ error) {
		if s.Members.Refresh(ctx) != nil {
			conditions = append(conditions, alert.Condition{Kind: alert.RegistryDown, Severity: alert.Critical, RaiseAfter: raiseAfter, Text: textRegistry.New(host)})
		}
		return conditions, nil
	}
}
