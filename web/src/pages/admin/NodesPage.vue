<script setup lang="ts">
import { computed } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import type { Column } from '@/components/table'
import { useQuery } from '@/composables/query'
import { exactTime, joined } from '@/format'
import { t } from '@/i18n'
import HoldsPanel from './HoldsPanel.vue'

type Node = Schemas['ClusterNode']

const cluster = useQuery(
  () => got(api.GET('/admin/nodes')),
  () => true,
)
const tones = { ready: 'success', not_ready: 'warning', silent: 'danger' } as const
const columns = computed((): Column<Node>[] => [
  { key: 'node', label: t('nodes.node') },
  { key: 'state', label: t('nodes.state'), kind: 'tight' },
  { key: 'roles', label: t('nodes.roles'), text: (row) => joined(row.roles) },
  { key: 'version', label: t('nodes.version'), text: (row) => row.version },
  { key: 'uptime', label: t('nodes.uptime'), kind: 'tight', text: uptime },
  { key: 'backEnds', label: t('nodes.backEnds') },
])

function uptime({ uptime_seconds: seconds }: Node): string | undefined {
  if (seconds === undefined) return undefined
  const split = (large: number, small: number): Record<string, number> => ({
    large: Math.floor(seconds / large),
    small: Math.floor((seconds % large) / small),
  })
  if (seconds >= 86400) return t('nodes.days', split(86400, 3600))
  return seconds >= 3600 ? t('nodes.hours', split(3600, 60)) : t('nodes.minutes', split(60, 1))
}

/** A silent node's last report may be out of date. */
function toneOf(node: Node, answers: boolean): 'info' | 'success' | 'danger' {
  if (node.state === 'silent') return 'info'
  return answers ? 'success' : 'danger'
}
</script>

<template>
  <PageHeader :title="t('nav.nodes')" :hint="t('nodes.hint')" />
  <HoldsPanel />
  <LoadedData v-slot="{ data }" :query="cluster">
    <el-alert v-if="!data.registry.answering" type="warning" :title="t('nodes.stale')" :closable="false" show-icon />
    <el-alert
      v-if="data.missing.length"
      type="error"
      :title="t('nodes.missing', { services: joined(data.missing) })"
      :description="t('nodes.missingHint')"
      :closable="false"
      show-icon
    />
    <section class="card stack">
      <DataTable :columns="columns" :rows="data.items">
        <template #node="{ row }">
          {{ row.address }}
          <p class="muted small">{{ row.host }}</p>
        </template>
        <template #state="{ row }">
          <el-tag :type="tones[row.state]" round disable-transitions>{{ t(`nodes.states.${row.state}`) }}</el-tag>
        </template>
        <template #backEnds="{ row }">
          <div class="row back-ends">
            <el-tag
              v-for="(answers, name) in row.back_ends"
              :key="name"
              :type="toneOf(row, answers)"
              size="small"
              disable-transitions
            >
              {{ answers ? name : t('nodes.down', { name }) }}
            </el-tag>
          </div>
        </template>
      </DataTable>
      <p class="muted small">
        {{ t(`nodes.registry.${data.registry.kind}`, { at: exactTime(data.registry.answered_at) }) }}
      </p>
    </section>
  </LoadedData>
</template>

<style scoped>
.back-ends {
  gap: 4px;
  max-width: 26em;
}
</style>
