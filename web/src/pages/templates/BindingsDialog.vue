<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import type { Column } from '@/components/table'
import { t } from '@/i18n'
import { can } from '@/session'
import BindingState from './BindingState.vue'
import ProviderTemplateDialog from './ProviderTemplateDialog.vue'

type Binding = Schemas['Binding']

const props = defineProps<{ template: Schemas['Template']; bindings: Binding[] }>()
// A sync may change any template's state.
const emit = defineEmits<{ changed: []; synced: []; close: [] }>()

const columns = computed((): Column<Binding>[] => [
  { key: 'channel', label: t('bindings.channel'), text: (row) => row.channel_name },
  { key: 'state', label: t('status') },
  { key: 'code', label: t('bindings.code'), text: (row) => row.code },
  { key: 'actions', label: '', kind: 'actions' },
])
const choosing = ref<Binding>()

const route = '/templates/{id}/channels/{channel_id}'
const on = ({ channel_id }: Binding): { params: { path: { id: string; channel_id: string } } } => ({
  params: { path: { id: props.template.id, channel_id } },
})

function catalogueOf({ channel_id: id }: Binding): Promise<Schemas['Catalogue']> {
  return got(
    api.GET('/channels/{id}/catalogue', { params: { path: { id }, query: { template_id: props.template.id } } }),
  )
}
</script>

<template>
  <el-dialog
    :model-value="true"
    :title="t('bindings.title', { name: template.name })"
    :width="760"
    append-to-body
    align-center
    @close="emit('close')"
  >
    <div class="stack">
      <p class="muted">{{ t('bindings.hint') }}</p>
      <DataTable :columns="columns" :rows="bindings">
        <template #state="{ row }">
          <BindingState :state="row.state" :reason="row.reason" :carriers="row.carriers" />
        </template>
        <template v-if="can('campaigns:write')" #actions="{ row }">
          <el-button v-if="!row.platform" link type="primary" @click="choosing = row">
            {{ t('bindings.bind') }}
          </el-button>
          <ActionButton
            v-else-if="row.state === 'none' || row.state === 'refused'"
            link
            type="primary"
            :label="t('bindings.submit')"
            :action="() => api.PUT(route, { ...on(row), body: {} })"
            @done="emit('changed')"
          />
          <ActionButton
            v-if="row.code"
            link
            type="primary"
            :label="t('bindings.sync')"
            :action="() => api.POST('/channels/{id}/catalogue/sync', byId(row.channel_id))"
            @done="emit('synced')"
          />
          <ActionButton
            v-if="row.state !== 'none'"
            link
            type="danger"
            :label="t('bindings.unbind')"
            :ask="t('bindings.unbindAsk', { name: row.channel_name })"
            :action="() => api.DELETE(route, on(row))"
            @done="emit('changed')"
          />
        </template>
      </DataTable>
      <div class="row end">
        <el-button @click="emit('close')">{{ t('done') }}</el-button>
      </div>
    </div>
  </el-dialog>
  <ProviderTemplateDialog
    v-if="choosing"
    :title="choosing.channel_name"
    :verb="t('bindings.bind')"
    :to-file="choosing.wording_to_file"
    :load="() => catalogueOf(choosing!)"
    :submit="(body) => api.PUT(route, { ...on(choosing!), body })"
    @done="emit('changed')"
    @close="choosing = undefined"
  />
</template>
