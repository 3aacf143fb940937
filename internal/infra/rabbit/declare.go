package rabbit

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

// The dead queue has nowhere to put what exceeds its delivery limit, so it must have none. RabbitMQ 4 has one unless it is
// told -1. RabbitMQ 3 takes -1 for a number, and drops a message that comes back once. Both take the highest for none.
const (
	limitArgument         = "x-delivery-limit"
	noLimit, highestLimit = -1, math.MaxInt32
)

// versionOf returns "" for another broker that speaks the protocol.
func versionOf(conn *amqp.Connection) (version string) {
	if conn.Properties["product"] == "RabbitMQ" {
		version, _ = conn.Properties["version"].(string)
	}
	return version
}

// deadLimits returns the limit to make the dead queue with, and the other one that it may have already.
func deadLimits(version string) (wanted, other int) {
	if diagnostic.VersionBefore(version, 4) {
		return highestLimit, noLimit
	}
	return noLimit, highestLimit
}

func (b *Broker) arguments(name string, deadLimit int) amqp.Table {
	arguments := amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum, amqp.QueueMaxLenArg: maxQueueLength, amqp.QueueOverflowArg: amqp.QueueOverflowRejectPublish}
	if name == deadQueue {
		arguments[limitArgument] = deadLimit
		return arguments
	}
	// A retry queue's expired messages go back to its work queue. A work queue's go to the dead queue.
	target := deadQueue
	if workQueue, isRetry := strings.CutSuffix(name, retrySuffix); isRetry {
		target = workQueue
	}
	arguments["x-dead-letter-exchange"] = ""
	arguments["x-dead-letter-routing-key"] = b.prefix + target
	arguments["x-dead-letter-strategy"] = "at-least-once"
	return arguments
}

// declare returns a channel on which a queue exists. It waits for others who declare the same queue: the broker answers a
// second declaration while the first is still starting the queue, and ends the whole connection of whoever then consumes it.
func (b *Broker) declare(conn *amqp.Connection, name string) (*amqp.Channel, error) {
	mutex, _ := b.declaring.LoadOrStore(name, new(sync.Mutex))
	mutex.(*sync.Mutex).Lock()
	defer mutex.(*sync.Mutex).Unlock()
	wanted, other := deadLimits(versionOf(conn))
	channel, _, err := b.declareWith(conn, name, wanted)
	if name != deadQueue || !refusedAs(err, amqp.PreconditionFailed) {
		return channel, err
	}
	// A queue's arguments cannot change. One that would drop messages is replaced when no message or node would miss it.
	channel, found, err := b.declareWith(conn, name, other)
	if err != nil || other != noLimit || !unused(found) {
		return channel, err
	}
	_, err = channel.QueueDelete(found.Name, false, false, false)
	_ = channel.Close()
	if err != nil {
		return nil, err
	}
	channel, _, err = b.declareWith(conn, name, wanted)
	return channel, err
}

// declareWith opens a channel each time, since a refusal closes it.
func (b *Broker) declareWith(conn *amqp.Connection, name string, deadLimit int) (*amqp.Channel, amqp.Queue, error) {
	channel, err := conn.Channel()
	if err != nil {
		return nil, amqp.Queue{}, err
	}
	found, err := channel.QueueDeclare(b.prefix+name, true, false, false, false, b.arguments(name, deadLimit))
	if err != nil {
		_ = channel.Close()
	}
	return channel, found, err
}

func unused(found amqp.Queue) bool { return found.Messages == 0 && found.Consumers == 0 }

func refusedAs(err error, code int) bool {
	refusal, ok := errors.AsType[*amqp.Error](err)
	return ok && refusal.Code == code
}

// Diagnose returns what the broker would get wrong. It makes and changes no queue.
func (b *Broker) Diagnose(context.Context) ([]diagnostic.Issue, error) {
	conn := b.conn.Load()
	version := versionOf(conn)
	if diagnostic.VersionBefore(version, 3, 10) {
		return []diagnostic.Issue{{
			Cause:  "RabbitMQ " + version + " is too old: its quorum queues cannot delay a message, so failed work would never be tried again",
			Remedy: "Run RabbitMQ 3.10 or later; Hongyan is tested on 4.2.",
		}}, nil
	}
	if !diagnostic.VersionBefore(version, 4) {
		return nil, nil
	}
	defer limitCall(conn)()
	channel, err := conn.Channel()
	if err != nil {
		return nil, err
	}
	defer channel.Close()
	name := b.prefix + deadQueue
	found, err := channel.QueueDeclarePassive(name, true, false, false, false, nil)
	if err == nil {
		_, err = channel.QueueDeclare(name, true, false, false, false, b.arguments(deadQueue, noLimit))
	}
	if err == nil && unused(found) || refusedAs(err, amqp.NotFound) || refusedAs(err, amqp.PreconditionFailed) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []diagnostic.Issue{{
		Cause:   "the queue " + name + " has the delivery limit -1, which RabbitMQ " + version + " reads as 0, so a record of failed work can be lost",
		Remedy:  "Stop all nodes that run ops, and start them again: one that finds the queue empty and unused replaces it.",
		Warning: true,
	}}, nil
}
