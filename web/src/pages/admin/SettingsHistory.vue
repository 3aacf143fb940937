<script setup lang="ts">
import { computed } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { agreed } from '@/composables/actions'
import { usePages } from '@/composables/query'
import { exactTime } from '@/format'
import { t } from '@/i18n'
import { lossBy } from './retention'

defineProps<{ locked: boolean }>()
defineEmits<{ changed: [] }>()

const versions = usePages(
  () => ({}),
  (query) => api.GET('/admin/settings/versions', { params: { query } }),
)
const columns = computed((): Column<Schemas['SettingsVersion']>[] => [
  { key: 'version', label: '' },
  { key: 'changes', label: t('live.changes') },
  { key: 'by', label: t('audit.actor'), text: (row) => row.changed_by || t('live.commandLine') },
  { key: 'at', label: t('when'), kind: 'tight', text: (row) => exactTime(row.changed_at) },
  { key: 'actions', label: '', kind: 'actions' },
])

/** What would be lost by undoing a version and all later ones. */
async function lossesFrom(version: number): Promise<string[]> {
  const undone = new Map<string, { now: string; then: string }>()
  let cursor: string | undefined
  do {
    const page = await got(api.GET('/admin/settings/versions', { params: { query: { limit: 1000, cursor } } }))
    for (const { name, from, to } of page.items.flatMap((one) => (one.version >= version ? one.changes : [])))
      undone.set(name, { now: undone.get(name)?.now ?? to, then: from })
    cursor = page.next_cursor
  } while (cursor)
  return [...undone].flatMap(([name, { now, then }]) => lossBy(name, now, then) ?? [])
}

async function rollBack(version: number): Promise<void> {
  const question = [t('live.rollBackAsk', { n: version }), ...(await lossesFrom(version))].join(' ')
  if (await agreed(question, t('live.rollBack')))
    await api.POST('/admin/settings/rollback', { body: { to_version: version - 1 } })
}
</script>

<template>
  <section class="card stack">
    <h2>{{ t('live.history') }}</h2>
    <PagedList :pages="versions" :empty="t('live.none')">
      <DataTable :columns="columns" :rows="versions.items">
        <template #version="{ row }">
          {{ t('live.version', { n: row.version }) }}
          <p v-if="row.rolled_back_to !== undefined" class="muted small">
            {{ t('live.rolledBack', { n: row.rolled_back_to }) }}
          </p>
        </template>
        <template #changes="{ row }">
          <p v-for="{ name, from, to } in row.changes" :key="name">
            {{ name }}: {{ from || t('live.empty') }} → {{ to || t('live.empty') }}
          </p>
        </template>
        <template #actions="{ row }">
          <ActionButton
            v-if="!locked"
            link
            type="primary"
            :label="t('live.rollBack')"
            :action="() => rollBack(row.version)"
            @done="$emit('changed')"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
</template>
