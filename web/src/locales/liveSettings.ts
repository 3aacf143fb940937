import type { Entries } from '.'

export const liveSettings = {
  live: {
    hint: [
      'A change is in force on every node within a second, with no restart. Rate limits are under Flow control.',
      '修改一秒内在所有节点生效，无需重启。频率限额请在“流量控制”中修改。',
    ],
    setting: ['Setting', '设置项'],
    value: ['Value', '取值'],
    default: ['Default', '默认值'],
    empty: ['empty', '空'],
    emptyHint: ['Leave it empty for the default: {value}.', '留空则恢复默认值：{value}。'],
    secretHint: ['Leave it empty to keep what is stored.', '留空则保持不变。'],
    removeAsk: ['Remove the stored value? It cannot be shown again.', '确定移除已保存的值吗？该值无法再次查看。'],
    failedEveryTry: ['It failed on every try.', '每次尝试均失败。'],
    loss: {
      retention_days: [
        'Archived messages over {n} day old will be deleted for good. | Archived messages over {n} days old will be deleted for good.',
        '超过 {n} 天的归档短信将被永久删除。',
      ],
      archive_after_days: [
        'Campaigns over {n} day old will be archived, and cannot be resent from then on. | Campaigns over {n} days old will be archived, and cannot be resent from then on.',
        '超过 {n} 天的活动将被归档，之后无法重发。',
      ],
      backups_kept: [
        'All but the newest backup will be deleted. | All but the newest {n} backups will be deleted.',
        '仅保留最新的 {n} 个备份，其余将被删除。',
      ],
    },
    ignored: ['The stored value is ignored: {why}', '数据库中的值无效，已忽略：{why}'],
    nacos: {
      managed: [
        'Managed in Nacos: the data ID {id}, in the group {group} of the namespace {namespace}.',
        '由 Nacos 管理：命名空间 {namespace}，分组 {group}，Data ID {id}。',
      ],
      read: [
        'Make changes there. They are in force on every node within about two seconds.',
        '请在 Nacos 中修改，约两秒内在所有节点生效。',
      ],
      absent: [
        'It does not exist, so the last values stay. Once it is published, what it leaves out goes back to its default.',
        '该 Data ID 不存在，暂沿用上次的值。发布后，其中未列出的设置将恢复默认值。',
      ],
      unreadable: ['It cannot be read, so the last good values stay.', '目前无法读取，暂沿用上次的有效值。'],
      refused: ['A change is refused, and the last good values stay.', '修改被拒绝，仍沿用上次的有效值。'],
    },
    history: ['History', '修改历史'],
    none: ['Nothing has been changed.', '尚未修改过设置。'],
    version: ['Version {n}', '版本 {n}'],
    changes: ['Changes', '修改内容'],
    commandLine: ['Command line', '命令行'],
    rolledBack: ['Rolled back to version {n}', '回滚到版本 {n}'],
    rollBack: ['Roll back', '回滚'],
    rollBackAsk: [
      'Undo version {n} and every later one, changes to flow control included?',
      '撤销版本 {n} 及其后的所有修改（包括流量控制）？',
    ],
  },
} satisfies Entries

/** The server says what each setting means in English, which also stands in for any that is missing here. */
export const chineseMeanings: Record<string, string | undefined> = {
  log_level: '写入日志的最低级别：debug、info、warn 或 error',
  retry_delays: '每次重试前的等待时间，用于未自行设置的通道',
  launch_lease: '活动启动过程无响应多久后，由其他节点重新启动',
  queue_tries: '队列消息成为死信前的尝试次数',
  queue_retry_delay: '队列消息每次重试前的等待时间',
  cache_lifetime: '未变更的数据在缓存中保留多久',
  cache_miss_lifetime: '缓存记住“数据不存在”多久',
  cache_recheck: '没有收到 Redis 的通知时，节点最迟多久能看到其他节点的变更',
  segment_memory_mb: '每个节点上导入、预览和规则共用的内存，单位 MB',
  archive_after_days: '短信及其活动在多少天后归档',
  retention_days: '已归档的短信在多少天后删除；0 表示永久保留',
  backups_kept: '备份任务保留的文件个数',
  heartbeat_url: '调度器正常时定期访问的外部地址；留空则不访问',
  low_disk_percent: '数据目录所在磁盘的剩余空间低于此百分比时告警；0 表示不告警',
}

export const liveSettingsActions = {
  'change-live-settings': ['Changed the live settings', '修改动态配置'],
  'roll-back-live-settings': ['Rolled back the live settings', '回滚动态配置'],
} satisfies Entries
