<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import type { Column } from '@/components/table'
import { agreed } from '@/composables/actions'
import { useQuery } from '@/composables/query'
import { language, t } from '@/i18n'
import { chineseMeanings } from '@/locales/liveSettings'
import NacosNote from './NacosNote.vue'
import { lossBy } from './retention'
import SettingsHistory from './SettingsHistory.vue'

type Setting = Schemas['LiveSetting']

const settings = useQuery(() => got(api.GET('/admin/settings')))
const editing = ref<Setting>()
const typed = ref('')
const columns = computed((): Column<Setting>[] => [
  { key: 'name', label: t('live.setting') },
  { key: 'value', label: t('live.value') },
  { key: 'default', label: t('live.default'), text: (row) => row.default },
  { key: 'actions', label: '', kind: 'actions' },
])

function isShown({ name, ignored }: Setting): boolean {
  const hasOwnPage = /^(flow_profile$|normal\.|promotion\.)/.test(name)
  return !hasOwnPage || ignored !== undefined
}

function meaningOf({ name, meaning }: Setting): string {
  return (language.value === 'zh-CN' && chineseMeanings[name]) || meaning
}

function edit(setting: Setting): void {
  editing.value = setting
  typed.value = setting.secret ? '' : setting.value
}

function change(name: string, value: string): Promise<unknown> {
  return api.PATCH('/admin/settings', { body: { settings: { [name]: value } } })
}

async function save(setting: Setting): Promise<unknown> {
  const value = typed.value.trim()
  if (value === (setting.secret ? '' : setting.value)) return undefined
  const loss = lossBy(setting.name, setting.value, value || setting.default)
  return (!loss || (await agreed(loss, t('keepLess')))) && change(setting.name, value)
}
</script>

<template>
  <PageHeader :title="t('nav.liveSettings')" :hint="settings.data?.nacos ? undefined : t('live.hint')" />
  <LoadedData v-slot="{ data }" :query="settings">
    <NacosNote v-if="data.nacos" :origin="data.nacos" />
    <section class="card">
      <DataTable :columns="columns" :rows="data.items.filter(isShown)">
        <template #name="{ row }">
          {{ row.name }}
          <p class="muted small">{{ meaningOf(row) }}</p>
        </template>
        <template #value="{ row }">
          <component :is="row.value === row.default ? 'span' : 'strong'">{{ row.value || '—' }}</component>
          <p v-if="row.ignored" class="bad small">{{ t('live.ignored', { why: row.ignored }) }}</p>
        </template>
        <template #actions="{ row }">
          <ActionButton
            v-if="!data.nacos && row.secret && row.value"
            link
            type="danger"
            :label="t('remove')"
            :ask="t('live.removeAsk')"
            :action="() => change(row.name, '')"
            @done="settings.reload"
          />
          <el-button v-if="!data.nacos" link type="primary" @click="edit(row)">{{ t('edit') }}</el-button>
        </template>
      </DataTable>
    </section>
    <SettingsHistory :key="data.version" :locked="Boolean(data.nacos)" @changed="settings.reload" />
  </LoadedData>
  <FormDialog
    v-if="editing"
    :title="editing.name"
    :submit="save.bind(null, editing)"
    @done="settings.reload"
    @close="editing = undefined"
  >
    <p class="muted">{{ meaningOf(editing) }}</p>
    <FormField
      :name="editing.name"
      :label="t('live.value')"
      :hint="editing.secret ? t('live.secretHint') : t('live.emptyHint', { value: editing.default || t('live.empty') })"
    >
      <el-input v-model="typed" autocomplete="off" />
    </FormField>
  </FormDialog>
</template>
