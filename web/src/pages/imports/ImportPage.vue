<script setup lang="ts">
import { sent } from './sent'
import { computed, watch } from 'vue'
import { useRouter } from 'vue-router'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import FigureTiles from '@/components/FigureTiles.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import StateTag from '@/components/StateTag.vue'
import StepTrail from '@/components/StepTrail.vue'
import { useQuery } from '@/composables/query'
import { count, time } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import RejectedRows from './RejectedRows.vue'
import RememberedNote from './RememberedNote.vue'
import { importSteps } from './steps'

const props = defineProps<{ id: string }>()
const job = useQuery(
  () => got(api.GET('/imports/{id}', byId(props.id))),
  ({ state }) => state === 'running',
)

const router = useRouter()
const wizard = computed(() => ({ path: '/imports/new', query: { failed: props.id } }))
/** A question names the option that answers it, and comes before anything is stored. */
const asks = computed(
  () => job.data?.kind === 'customers' && Boolean(job.data.error?.field) && !job.data.columns.length,
)
watch(
  () => job.data?.state,
  (state) => {
    if (asks.value && sent.has(props.id)) void router.replace(wizard.value)
    else if (state !== 'running') sent.delete(props.id)
  },
)

function tiles(shown: Schemas['Import']): { label: string; value: string }[] {
  return (['rows', 'created', 'updated', 'duplicates', 'rejected'] as const).map((key) => ({
    label: t(`imports.${key}`),
    value: count(shown[key]),
  }))
}
</script>

<template>
  <LoadedData v-slot="{ data }" :query="job">
    <PageHeader :title="data.filename || t('imports.unnamed')" :hint="time(data.created_at)" back="/imports">
      <template #badge><StateTag :state="data.state" /></template>
      <ActionButton
        v-if="data.state === 'running' && can('customers:write')"
        :label="t('imports.stop')"
        :ask="t('imports.stopAsk')"
        :action="() => api.POST('/imports/{id}/cancel', byId(id))"
        @done="job.reload"
      />
      <template v-else-if="data.state !== 'running'">
        <el-button v-if="can('customers:write')" @click="$router.push('/imports/new')">
          {{ t('imports.another') }}
        </el-button>
        <el-button type="primary" @click="$router.push({ path: '/customers', query: { tag: data.tag } })">
          {{ t('imports.seeCustomers') }}
        </el-button>
      </template>
    </PageHeader>
    <StepTrail v-if="data.state === 'running'" :steps="importSteps()" :at="2" />
    <el-alert v-if="data.error" type="error" :title="data.error.detail" :closable="false" show-icon>
      <router-link v-if="asks && can('customers:write')" :to="wizard">{{ t('imports.answer') }}</router-link>
    </el-alert>
    <el-alert v-if="data.dry_run" :title="t('imports.dryRun')" :closable="false" show-icon />
    <section class="card stack">
      <div v-if="data.state === 'running'">
        <p>
          {{
            data.columns.length
              ? t('imports.storing', { done: data.rows, n: data.rows_read })
              : t('imports.reading', { n: data.rows_read })
          }}
        </p>
        <el-progress
          :percentage="data.columns.length ? Math.min(100, (100 * data.rows) / (data.rows_read || 1)) : 30"
          :indeterminate="!data.columns.length"
          :show-text="false"
        />
      </div>
      <FigureTiles :figures="tiles(data)" />
      <p v-if="data.skipped" class="muted">{{ t('imports.skipped', { n: data.skipped }) }}</p>
      <p v-if="data.hidden_rows" class="muted">{{ t('imports.hiddenLeftOut', { n: data.hidden_rows }) }}</p>
      <p v-if="data.encoding" class="muted">
        {{ t('imports.readAs', { encoding: data.encoding }) }}
        <template v-if="!data.encoding.startsWith('utf-')">
          {{ t('imports.garbled') }}
          <router-link v-if="can('settings:write')" to="/settings">{{ t('imports.usualEncoding') }}</router-link>
        </template>
      </p>
      <RememberedNote v-if="data.remembered" :remembered="data.remembered" />
      <p v-for="column in data.columns.filter(({ note }) => note)" :key="column.header" class="muted">
        {{ column.header }}: {{ column.note }}
      </p>
    </section>
    <RejectedRows v-if="data.rejected && data.state !== 'running' && can('phones:read')" :id="id" />
  </LoadedData>
</template>
