<script setup lang="ts">
import { computed, reactive, ref } from 'vue'
import { api, byId, got } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import NamedSelect from '@/components/NamedSelect.vue'
import { nameIn } from '@/api/lists'
import { merged, useEdits } from '@/composables/edits'
import { useQuery, useSettled } from '@/composables/query'
import { joined } from '@/format'
import { t } from '@/i18n'
import { area, campaignOf, drafts, repeatKind, type Job, type Kind } from './job'
import NextTimes from './NextTimes.vue'
import { formOf, timingOf } from './timing'
import TimingFields from './TimingFields.vue'

// Edits a job, or adds one of the given kinds.
const props = defineProps<{ job?: Job; kinds?: Kind[]; kind?: string; campaign?: string }>()

const form = reactive({
  kind: props.job?.kind ?? (props.kinds?.find(({ name }) => name === props.kind) ?? props.kinds?.[0])?.name ?? '',
  name: props.job?.name ?? '',
  campaign: props.job ? campaignOf(props.job) : props.campaign,
})
const when = ref(formOf(props.job?.timing))

const repeats = computed(() => form.kind === repeatKind)
const choices = useQuery(() => (repeats.value ? drafts() : Promise.resolve([])))
const draftName = computed(() => nameIn(choices.data, form.campaign))

const settled = useSettled(() => timingOf(when.value))
const preview = useQuery(async () => {
  const timing = settled.value
  if (!timing.at && !timing.cron && !timing.every_seconds) return undefined
  return { ...(await got(api.POST(`${area.value}/preview`, { body: { timing } }))), zone: timing.timezone }
})

const body = computed(() => ({
  name: form.name || (draftName.value ?? ''),
  argument: repeats.value ? { campaign_id: form.campaign } : undefined,
  timing: timingOf(when.value),
}))
const edits = useEdits(() => body.value)

const opened = formOf(props.job?.timing)

async function save(): Promise<unknown> {
  if (!props.job) return api.POST(area.value, { body: { kind: form.kind, ...body.value } })
  const [path, id] = [`${area.value}/{id}` as const, byId(props.job.id)]
  const changes = { ...edits.changes }
  // The timing is merged by the form's fields, since one cron line holds both the time and the days.
  if (changes.timing) {
    const current = formOf((await got(api.GET(path, id))).timing)
    changes.timing = timingOf(merged(when.value, opened, current, 'timing'))
  }
  return api.PATCH(path, { ...id, body: changes })
}
</script>

<template>
  <FormDialog :title="t(job ? 'jobs.edit' : 'jobs.new')" :submit="save" wide>
    <div class="with-aside">
      <div>
        <FormField v-if="kinds && kinds.length > 1" name="kind" :label="t('kind')">
          <el-select v-model="form.kind">
            <el-option v-for="one in kinds" :key="one.name" :value="one.name" :label="one.title" />
          </el-select>
        </FormField>
        <FormField v-if="repeats" name="argument" :label="t('jobs.draft')" :hint="t('jobs.draftHint')">
          <NamedSelect v-model="form.campaign" :from="choices" />
        </FormField>
        <FormField name="name" :label="t('name')"><el-input v-model="form.name" :placeholder="draftName" /></FormField>
        <TimingFields v-model="when" />
      </div>
      <aside class="stack" aria-live="polite">
        <h3>{{ t('jobs.nextTimes') }}</h3>
        <p v-if="preview.error" class="bad">{{ preview.error.message }}</p>
        <div v-else>
          <NextTimes :times="preview.data?.next_times ?? []" :zone="preview.data?.zone" />
          <p v-if="preview.data?.unknown_years.length" class="small">
            {{ t('jobs.unknownYears', { years: joined(preview.data.unknown_years.map(String)) }) }}
          </p>
        </div>
      </aside>
    </div>
  </FormDialog>
</template>

<style scoped>
aside {
  padding: 16px;
  margin-bottom: 16px;
  background: #fafbfc;
  border: 1px solid var(--line);
  border-radius: 8px;
}
</style>
