<script setup lang="ts">
import { api, byId, got } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import LoadedData from '@/components/LoadedData.vue'
import StateTag from '@/components/StateTag.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { bookName } from '@/pages/receivables/books'
import { can } from '@/session'
import RejectedRows from '../imports/RejectedRows.vue'
import RememberedNote from '../imports/RememberedNote.vue'
import { describeRemembered } from './answers'
import ImportOutcome from './ImportOutcome.vue'

const props = defineProps<{ id: string }>()
defineEmits<{ close: [] }>()
const job = useQuery(
  () => got(api.GET('/imports/{id}', byId(props.id))),
  ({ state }) => state === 'running',
)
</script>

<template>
  <LoadedData v-slot="{ data }" :query="job">
    <section class="card stack">
      <div class="row apart">
        <div class="row">
          <h2>{{ data.filename || t('imports.unnamed') }}</h2>
          <StateTag :state="data.state" />
          <span class="muted">
            {{ [data.dry_run && t('bookImports.trial'), bookName(data.book), data.as_of].filter(Boolean).join(' · ') }}
          </span>
        </div>
        <div v-if="can('receivables:write')" class="row">
          <ActionButton
            v-if="data.state === 'running'"
            :label="t('imports.stop')"
            :ask="t('bookImports.stopAsk')"
            :action="() => api.POST('/imports/{id}/cancel', byId(id))"
            @done="job.reload"
          />
          <el-button v-else @click="$emit('close')">{{ t('imports.another') }}</el-button>
        </div>
      </div>
      <ImportOutcome :job="data" />
      <RememberedNote
        v-if="data.remembered"
        :remembered="data.remembered"
        :link="`/book-imports?kind=${data.kind}&import=${data.remembered.import_id}`"
        :describe="describeRemembered"
      />
    </section>
    <RejectedRows
      v-if="data.rejected && ['done', 'failed'].includes(data.state) && (data.kind !== 'staff' || can('phones:read'))"
      :id="id"
    />
  </LoadedData>
</template>
