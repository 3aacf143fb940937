import type { Entries } from '.'

export const nodes = {
  nodes: {
    hint: [
      'Every process of this installation. One that stops reporting is given no work, and is listed for five minutes.',
      '本系统的所有进程。停止上报的节点不再分配任务，五分钟后从列表中移除。',
    ],
    node: ['Node', '节点'],
    state: ['State', '状态'],
    states: { ready: ['Ready', '就绪'], not_ready: ['Not ready', '未就绪'], silent: ['Silent', '失联'] },
    roles: ['Roles', '角色'],
    version: ['Version', '版本'],
    uptime: ['Uptime', '运行时长'],
    days: ['{large} d {small} h', '{large} 天 {small} 小时'],
    hours: ['{large} h {small} min', '{large} 小时 {small} 分'],
    minutes: ['{large} min {small} s', '{large} 分 {small} 秒'],
    backEnds: ['Back ends', '后端服务'],
    down: ['{name} is down', '{name} 不可用'],
    missing: ['No ready node runs {services}.', '没有就绪的节点运行 {services}。'],
    missingHint: [
      'Requests for a missing service fail, and its work waits. Start a node with its role, or mend its database.',
      '相关请求将失败，任务将等待。请启动带有该角色的节点，或修复其数据库。',
    ],
    stale: ['The registry does not answer. This is its last list.', '注册中心无响应，以下为最后一次获取的列表。'],
    registry: {
      database: ['Registry: the database. It last answered at {at}.', '注册中心：数据库。最近响应于 {at}。'],
      nacos: ['Registry: Nacos. It last answered at {at}.', '注册中心：Nacos。最近响应于 {at}。'],
      none: ['This node runs alone, and needs no registry.', '本节点单机运行，无需注册中心。'],
    },
  },
  holds: {
    title: ['Sending is held', '发送已暂停'],
    causes: {
      copy: [
        'This data folder is a copy, last used at {at}. It does not know what was sent after that, so its drafts wait too. First enter again any opt-outs, erasures, top-ups and revocations made since.',
        '此数据目录是一份副本，上次使用于 {at}，其中没有此后的发送记录，因此已有的草稿也须等待。请先补录此后的退订、客户删除、充值和权限撤销。',
      ],
      silence: [
        'This data was unused for over an hour after {at}. If the machine was put back to a snapshot, it does not know what was sent after that.',
        '数据自 {at} 起超过一小时无人使用。若机器曾回滚到快照，其中就没有此后的发送记录。',
      ],
      overdue: [
        'This upgraded data was last used at {at}, and has a campaign long overdue. If it is a snapshot from before the upgrade, it does not know what was sent after that.',
        '升级前的数据上次使用于 {at}，其中有活动早已过了发送时间。若它是升级前的快照，其中就没有此后的发送记录。',
      ],
      restore: [
        'A backup was restored at {at}. Nothing is sent and no job runs. First enter again the opt-outs, erasures and top-ups made after the backup.',
        '已于 {at} 恢复备份，所有发送和定时任务均已暂停。请先补录备份之后的退订、客户删除和充值。',
      ],
      operator: ['An operator has held all campaigns since {at}.', '运维人员已于 {at} 暂停所有活动。'],
      suspension: ['Suspended since {at}.', '自 {at} 起暂停。'],
    },
    workHint: [
      'This work waits for you, since it may have been sent already. New messages still go out.',
      '以下内容可能已经发出，正在等待您确认。新消息不受影响。',
    ],
    what: ['Waiting', '等待中'],
    merchant: ['Merchant', '商户'],
    kinds: {
      campaign: ['The campaign “{name}”', '活动“{name}”'],
      job: ['The recurring job “{name}”', '周期任务“{name}”'],
      messages: ['{n} single message | {n} single messages', '{n} 条单发消息'],
      digests: ['{n} digest | {n} digests', '{n} 条催收提醒'],
    },
    scan: ['The scan of receivables', '应收账款扫描'],
    keysHint: [
      'These keys work again at the release. Tick any that was revoked after the backup.',
      '解除暂停后，以下密钥将恢复使用。请勾选在备份之后已被吊销的密钥。',
    ],
    key: ['API key', 'API 密钥'],
    maker: ['Made by', '创建人'],
    revoke: ['Revoke', '吊销'],
    release: ['Release', '解除暂停'],
    releaseAsk: ['Let sending go on?', '确定恢复发送吗？'],
    send: ['Release and send', '解除暂停并发送'],
    sendAsk: [
      'Send what waits? If this data is not the latest, people will get those messages twice.',
      '确定发送等待中的内容吗？若此数据不是最新的，客户将重复收到短信。',
    ],
    skip: ['Release without sending', '解除暂停但不发送'],
    skipAsk: [
      'Send none of the unfinished messages? They become unknown, and merchants can resend them. Digests, and what is scheduled for later, still go out.',
      '确定不发送未完成的消息吗？它们将被标记为“未知”，商户可以自行重发。催收提醒和尚未到时间的发送不受影响。',
    ],
  },
} satisfies Entries

export const nodesActions = {
  'release-holds': ['Released the holds', '解除发送暂停'],
} satisfies Entries
