<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SecretDialog from '@/components/SecretDialog.vue'
import StateTag from '@/components/StateTag.vue'
import type { Column } from '@/components/table'
import { noFilter, usePages } from '@/composables/query'
import { time } from '@/format'
import { t, term } from '@/i18n'
import { copyOfKey, lastUse, scopeWords } from './keys'

const scopes: Schemas['NewAPIKey']['scopes'] = [
  'messages:send',
  'customers:read',
  'customers:write',
  'campaigns:read',
  'campaigns:write',
  'campaigns:send',
  'phones:read',
  'data:export',
  'channels:write',
  'settings:write',
  'audit:read',
  'receivables:read',
  'receivables:write',
  'jobs:write',
  '*',
]
const keys = usePages(noFilter, (query) => api.GET('/keys', { params: { query } }))
const columns = computed((): Column<Schemas['APIKey']>[] => [
  { key: 'name', label: t('name'), text: (row) => row.name },
  { key: 'hint', label: t('keys.key'), kind: 'tight' },
  { key: 'scopes', label: t('keys.scopes') },
  { key: 'maker', label: t('keys.maker') },
  { key: 'created', label: t('created'), kind: 'tight', text: (row) => time(row.created_at) },
  { key: 'used', label: t('keys.lastUse'), kind: 'tight', text: lastUse },
  { key: 'actions', label: '', kind: 'actions' },
])
const making = ref<Schemas['NewAPIKey']>()
const made = ref<Schemas['IssuedAPIKey']>()

function isLimited(key: Schemas['APIKey']): boolean {
  return key.granted_scopes.some((scope) => !key.scopes.includes(scope))
}

async function make(): Promise<void> {
  if (making.value) made.value = await got(api.POST('/keys', { body: making.value }))
}
</script>

<template>
  <PageHeader :title="t('nav.keys')" :hint="t('keys.hint')">
    <el-button type="primary" @click="making = { name: '', scopes: ['messages:send'] }">{{ t('keys.new') }}</el-button>
  </PageHeader>
  <section class="card">
    <PagedList :pages="keys" :empty="t('keys.empty')">
      <DataTable :columns="columns" :rows="keys.items">
        <template #hint="{ row }">
          <code>{{ row.hint }}…</code>
        </template>
        <template #scopes="{ row }">
          {{ scopeWords(row.scopes) }}
          <p v-if="isLimited(row)" class="bad small">{{ t('keys.limited') }}</p>
          <p v-if="row.held" class="bad small">{{ t('keys.held') }}</p>
        </template>
        <template #maker="{ row }">
          {{ row.maker_name ?? t(row.maker_id ? 'keys.formerUser' : 'keys.commandLine') }}
          <p v-if="row.made_with" class="muted small">{{ t('keys.madeWith', { name: row.made_with }) }}</p>
        </template>
        <template #actions="{ row }">
          <el-button link type="primary" @click="making = copyOfKey(row)">{{ t('keys.reissue') }}</el-button>
          <StateTag v-if="row.revoked_at" state="revoked" />
          <ActionButton
            v-else
            link
            type="danger"
            :label="t('keys.revoke')"
            :ask="t('keys.revokeAsk', { name: row.name })"
            :action="() => api.DELETE('/keys/{id}', byId(row.id))"
            @done="keys.query.reload"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
  <FormDialog v-if="making" :title="t('keys.new')" :submit="make" @done="keys.query.reload" @close="making = undefined">
    <FormField name="name" :label="t('name')"><el-input v-model="making.name" /></FormField>
    <FormField name="scopes" :label="t('keys.scopes')">
      <el-checkbox-group v-model="making.scopes" class="halves fill">
        <el-checkbox v-for="scope in scopes" :key="scope" :value="scope" :title="scope" style="margin: 0">
          {{ term('scope', scope) }}
        </el-checkbox>
      </el-checkbox-group>
    </FormField>
  </FormDialog>
  <SecretDialog
    v-if="made"
    :title="made.name"
    :hint="t('keys.shownOnce')"
    :secret="made.key"
    @close="made = undefined"
  />
</template>
