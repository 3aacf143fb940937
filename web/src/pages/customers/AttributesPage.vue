<script setup lang="ts">
import { ref } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import { edited } from '@/composables/edits'
import { noFilter, usePages } from '@/composables/query'
import { count } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'

type Attribute = Schemas['Attribute']

const attributes = usePages(noFilter, (query) => api.GET('/attributes', { params: { query } }))
const tags = usePages(noFilter, (query) => api.GET('/tags', { params: { query } }))
const editing = ref<Omit<Attribute, 'id'> & { stored?: Attribute }>()

async function save(): Promise<void> {
  if (!editing.value) return
  const { stored, ...body } = editing.value
  await (stored
    ? api.PATCH('/attributes/{id}', { ...byId(stored.id), body: edited(body, stored) })
    : api.POST('/attributes', { body }))
}
</script>

<template>
  <PageHeader :title="t('nav.attributes')" :hint="t('attributes.hint')">
    <el-button v-if="can('customers:write')" type="primary" @click="editing = { name: '', type: 'text' }">
      {{ t('attributes.new') }}
    </el-button>
  </PageHeader>
  <div class="halves">
    <section class="card stack">
      <h2>{{ t('attributes.title') }}</h2>
      <PagedList :pages="attributes" :empty="t('attributes.empty')">
        <DataTable
          :rows="attributes.items"
          :columns="[
            { key: 'name', label: t('name'), text: (row) => row.name },
            { key: 'type', label: t('kind'), text: (row) => t(`type.${row.type}`) },
            { key: 'actions', label: '', kind: 'actions' },
          ]"
        >
          <template #actions="{ row }">
            <template v-if="can('customers:write')">
              <el-button link type="primary" @click="editing = { name: row.name, type: row.type, stored: row }">
                {{ t('edit') }}
              </el-button>
              <ActionButton
                link
                type="danger"
                :label="t('delete')"
                :ask="t('attributes.deleteAsk', { name: row.name })"
                :action="() => api.DELETE('/attributes/{id}', byId(row.id))"
                @done="attributes.query.reload"
              />
            </template>
          </template>
        </DataTable>
      </PagedList>
    </section>
    <section class="card stack">
      <h2>{{ t('customers.tags') }}</h2>
      <PagedList :pages="tags" :empty="t('attributes.noTags')">
        <DataTable
          :rows="tags.items"
          :columns="[
            { key: 'name', label: t('name') },
            { key: 'count', label: t('nav.customers'), kind: 'number', text: (row) => count(row.count) },
            { key: 'actions', label: '', kind: 'actions' },
          ]"
        >
          <template #name="{ row }">
            <router-link :to="{ path: '/customers', query: { tag: row.name } }">{{ row.name }}</router-link>
          </template>
          <template #actions="{ row }">
            <ActionButton
              v-if="can('customers:write')"
              link
              type="danger"
              :label="t('delete')"
              :ask="t('attributes.deleteTagAsk', { name: row.name, n: row.count })"
              :action="() => api.DELETE('/tags/{id}', byId(row.id))"
              @done="tags.query.reload"
            />
          </template>
        </DataTable>
      </PagedList>
    </section>
  </div>
  <FormDialog
    v-if="editing"
    :title="editing.stored ? t('attributes.edit') : t('attributes.new')"
    :submit="save"
    @done="attributes.query.reload"
    @close="editing = undefined"
  >
    <FormField name="name" :label="t('name')" :hint="editing.stored && t('attributes.renameHint')">
      <el-input v-model="editing.name" />
    </FormField>
    <FormField name="type" :label="t('kind')" :hint="editing.stored && t('attributes.retypeHint')">
      <el-radio-group v-model="editing.type">
        <el-radio-button
          v-for="type in ['text', 'number', 'date'] as const"
          :key="type"
          :value="type"
          :label="t(`type.${type}`)"
        />
      </el-radio-group>
    </FormField>
  </FormDialog>
</template>
