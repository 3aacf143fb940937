<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { useFilters } from '@/composables/filters'
import { usePages } from '@/composables/query'
import { time } from '@/format'
import { t } from '@/i18n'
import BindingState from '../templates/BindingState.vue'
import { tagOf } from '../templates/catalogue'
import ProviderTemplateDialog from '../templates/ProviderTemplateDialog.vue'
import WarningNotes from '../templates/WarningNotes.vue'

type Review = Schemas['TemplateReview']

const states = ['pending', 'approved', 'refused'] as const
const filters = useFilters('state')
const reviews = usePages(
  () => ({ state: filters.state as Review['state'] | undefined }),
  (query) => api.GET('/admin/reviews', { params: { query } }),
)
const columns = computed((): Column<Review>[] => [
  { key: 'template', label: t('templates.one') },
  { key: 'merchant', label: t('reviews.merchant'), text: (row) => row.merchant_name },
  { key: 'body', label: t('messages.text') },
  {
    key: 'channel',
    label: t('bindings.channel'),
    text: (row) => [row.channel_name, row.code].filter(Boolean).join(' · '),
  },
  { key: 'state', label: t('status') },
  { key: 'actions', label: '', kind: 'actions' },
])
const approving = ref<Review>()
const refusing = ref<Review>()
const reason = ref('')

const refusalOf = (review: Review): string => t(review.state === 'approved' ? 'reviews.withdraw' : 'admin.refuse')

function approve(review: Review, body: Schemas['ProviderTemplate'] = {}): Promise<unknown> {
  return api.POST('/admin/reviews/{id}/approve', { ...byId(review.id), body })
}

function startRefusing(review: Review): void {
  refusing.value = review
  reason.value = ''
}

function catalogueFor({ id: review_id, channel_id: id }: Review): Promise<Schemas['Catalogue']> {
  return got(api.GET('/admin/channels/{id}/catalogue', { params: { path: { id }, query: { review_id } } }))
}
</script>

<template>
  <PageHeader :title="t('nav.reviews')" :hint="t('reviews.hint')" />
  <section class="card stack">
    <div class="row filters">
      <el-select v-model="filters.state" :placeholder="t('status')" :aria-label="t('status')" clearable>
        <el-option v-for="state in states" :key="state" :value="state" :label="t(`state.${tagOf(state)}`)" />
      </el-select>
    </div>
    <PagedList :pages="reviews" :empty="filters.state ? t('noMatch') : t('reviews.empty')">
      <DataTable :columns="columns" :rows="reviews.items">
        <template #template="{ row }">
          <p>{{ row.name || t('deleted') }}</p>
          <p class="muted small">
            {{ t('reviews.version', { kind: t(`templates.${row.kind}`), version: row.version }) }}
          </p>
          <p v-if="row.superseded" class="muted small">{{ t('reviews.superseded') }}</p>
        </template>
        <template #body="{ row }">
          <p class="wording">【{{ row.signature }}】{{ row.body }}</p>
          <WarningNotes :warnings="row.warnings" />
        </template>
        <template #state="{ row }">
          <BindingState :state="row.state" :reason="row.reason" :carriers="row.carriers" />
          <p class="muted small">{{ time(row.updated_at) }}</p>
        </template>
        <template #actions="{ row }">
          <template v-if="row.state !== 'approved'">
            <el-button v-if="row.templated" link type="primary" @click="approving = row">
              {{ t('admin.approve') }}
            </el-button>
            <ActionButton
              v-else
              link
              type="primary"
              :label="t('admin.approve')"
              :action="() => approve(row)"
              @done="reviews.query.reload"
            />
          </template>
          <ActionButton
            v-if="row.code"
            link
            type="primary"
            :label="t('bindings.sync')"
            :action="() => api.POST('/admin/channels/{id}/catalogue/sync', byId(row.channel_id))"
            @done="reviews.query.reload"
          />
          <el-button v-if="row.state !== 'refused' || row.code" link type="danger" @click="startRefusing(row)">
            {{ refusalOf(row) }}
          </el-button>
        </template>
      </DataTable>
    </PagedList>
  </section>
  <ProviderTemplateDialog
    v-if="approving"
    :title="approving.name || t('deleted')"
    :verb="t('admin.approve')"
    :to-file="approving.wording_to_file"
    :load="() => catalogueFor(approving!)"
    :submit="(choice) => approve(approving!, choice)"
    @done="reviews.query.reload"
    @close="approving = undefined"
  />
  <FormDialog
    v-if="refusing"
    :title="refusing.name || t('deleted')"
    :verb="refusalOf(refusing)"
    :submit="() => api.POST('/admin/reviews/{id}/refuse', { ...byId(refusing!.id), body: { reason } })"
    @done="reviews.query.reload"
    @close="refusing = undefined"
  >
    <FormField name="reason" :label="t('why')" :hint="t('reviews.refuseHint')">
      <el-input v-model="reason" type="textarea" :rows="3" />
    </FormField>
  </FormDialog>
</template>

<style scoped>
.wording {
  white-space: pre-wrap;
}
</style>
