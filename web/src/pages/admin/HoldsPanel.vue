<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import ErrorNote from '@/components/ErrorNote.vue'
import type { Column } from '@/components/table'
import { useQuery } from '@/composables/query'
import { exactTime } from '@/format'
import { t } from '@/i18n'

type Work = Schemas['WaitingWork']

const held = useQuery(() => got(api.GET('/admin/holds')))
// This panel does not release holds on single merchants.
const holds = computed(() => held.data?.items.filter((hold) => !hold.merchant_id) ?? [])
const revoked = ref(new Set<string>())

const workColumns = computed((): Column<Work>[] => [
  { key: 'what', label: t('holds.what'), text: describe },
  { key: 'merchant', label: t('holds.merchant'), text: (row) => row.merchant_name },
])
const keyColumns = computed((): Column<Schemas['WaitingKey']>[] => [
  { key: 'name', label: t('holds.key'), text: (row) => `${row.name} (${row.hint})` },
  { key: 'merchant', label: t('holds.merchant'), text: (row) => row.merchant_name },
  { key: 'maker', label: t('holds.maker'), text: (row) => row.maker_name },
  { key: 'revoke', label: '', kind: 'actions' },
])

function describe({ kind, name = '', count = 1 }: Work): string {
  return kind === 'job' && !name ? t('holds.scan') : t(`holds.kinds.${kind}`, { name, n: count })
}

function toggle(id: string): void {
  if (!revoked.value.delete(id)) revoked.value.add(id)
}

async function release(skip: boolean): Promise<void> {
  await api.POST('/admin/holds/release', { body: { skip_unfinished: skip, revoke_key_ids: [...revoked.value] } })
  revoked.value.clear()
  held.reload()
}
</script>

<template>
  <ErrorNote v-if="held.error" :error="held.error" />
  <section v-else-if="held.data && (holds.length || held.data.keys.length)" class="card stack">
    <h2>{{ t('holds.title') }}</h2>
    <el-alert
      v-for="hold in holds"
      :key="hold.cause"
      type="error"
      :title="t(`holds.causes.${hold.cause}`, { at: exactTime(hold.last_used_at ?? hold.since) })"
      :closable="false"
      show-icon
    />
    <template v-if="held.data.work.length">
      <p>{{ t('holds.workHint') }}</p>
      <DataTable :columns="workColumns" :rows="held.data.work" />
    </template>
    <template v-if="held.data.keys.length">
      <p>{{ t('holds.keysHint') }}</p>
      <DataTable :columns="keyColumns" :rows="held.data.keys">
        <template #revoke="{ row }">
          <el-checkbox :model-value="revoked.has(row.id)" @change="toggle(row.id)">{{ t('holds.revoke') }}</el-checkbox>
        </template>
      </DataTable>
    </template>
    <div class="row">
      <ActionButton
        type="primary"
        :label="held.data.work.length ? t('holds.send') : t('holds.release')"
        :ask="held.data.work.length ? t('holds.sendAsk') : t('holds.releaseAsk')"
        :action="() => release(false)"
      />
      <ActionButton
        v-if="held.data.work.length"
        :label="t('holds.skip')"
        :ask="t('holds.skipAsk')"
        :action="() => release(true)"
      />
    </div>
  </section>
</template>
