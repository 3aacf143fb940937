<script setup lang="ts">
import { computed, reactive, ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { api, byId, got, ApiError, type Schemas } from '@/api/client'
import { all, nameIn } from '@/api/lists'
import ActionButton from '@/components/ActionButton.vue'
import DraftNote from '@/components/DraftNote.vue'
import FormField from '@/components/FormField.vue'
import NamedSelect from '@/components/NamedSelect.vue'
import PhonePreview from '@/components/PhonePreview.vue'
import ServerForm from '@/components/ServerForm.vue'
import StepTrail from '@/components/StepTrail.vue'
import TimePicker from '@/components/TimePicker.vue'
import { useDraft } from '@/composables/draft'
import { useEdits } from '@/composables/edits'
import { concerns } from '@/composables/form'
import { useQuery } from '@/composables/query'
import { time, zone } from '@/format'
import { t } from '@/i18n'
import TemplateDialog from '@/pages/templates/TemplateDialog.vue'
import { can } from '@/session'
import type { Campaign } from './campaign'
import { wizardSteps } from './steps'

// With an original and no id, it makes a copy.
const props = defineProps<{ id?: string; original?: Campaign }>()
const router = useRouter()
const { query } = useRoute()
const original = props.original

const fieldsByStep = [
  ['name', 'segment_ids', 'exclude_segment_ids'],
  ['template_id', 'service_notice', 'channel_ids'],
  ['send_at', 'expires_at'],
]
const lastStep = fieldsByStep.length - 1
const step = ref(0)
const timeOf = (at?: string | null): string | undefined => (props.id && at ? time(at) : undefined)
const form = reactive({
  name: original && !props.id ? t('campaigns.copyOf', { name: original.name }) : (original?.name ?? ''),
  segment_ids: [...(original?.segment_ids ?? ([query.segment_id ?? []].flat() as string[]))],
  exclude_segment_ids: [...(original?.exclude_segment_ids ?? [])],
  template_id: original?.template_id,
  channel_ids: [...(original?.channel_ids ?? [])],
  service_notice: Boolean(props.id && original?.service_notice),
  send_at: timeOf(original?.send_at),
  expires_at: timeOf(original?.expires_at),
})

const segments = useQuery(() => all('/segments'))
const channels = useQuery(async () => (await all('/channels')).filter(({ staff }) => !staff))
const templates = useQuery(async () => (await all('/templates')).filter(({ kind }) => kind !== 'code'))
const template = computed(() => templates.data?.find(({ id }) => id === form.template_id))
const isNotice = computed(() => (template.value ? template.value.kind === 'notice' : form.service_notice))
const body = computed(() => ({
  ...form,
  template_id: form.template_id ?? '',
  service_notice: form.service_notice && isNotice.value,
  send_at: form.send_at ?? null,
  expires_at: form.expires_at ?? null,
}))
const edits = useEdits(() => body.value)
const draft = useDraft(`campaign/${props.id ?? ['new', original?.id, query.segment_id].join('/')}`, { form, step })
const writing = ref(false)
const first = useQuery(async () => {
  const id = form.segment_ids.find((chosen) => nameIn(segments.data, chosen))
  return id ? got(api.GET('/segments/{id}/count', { params: { path: { id }, query: { sample: 1 } } })) : undefined
})
const complete = computed(() => [form.name.trim() && form.segment_ids.length, form.template_id, true][step.value])

async function addEveryone(): Promise<void> {
  form.segment_ids.push((await got(api.POST('/segments', { body: { name: t('segments.everyone'), rule: 'true' } }))).id)
  segments.reload()
}

function adopt(saved: Schemas['Template']): void {
  form.template_id = saved.id
  templates.reload()
}

async function current(id: string): Promise<Partial<typeof body.value>> {
  const { segment_ids, exclude_segment_ids, channel_ids } = await got(api.GET('/campaigns/{id}', byId(id)))
  return { segment_ids, exclude_segment_ids, channel_ids }
}

async function advance(): Promise<void> {
  if (step.value < lastStep) {
    step.value++
    return
  }
  const saved = await got(
    props.id
      ? api.PATCH('/campaigns/{id}', { ...byId(props.id), body: await edits.onto(() => current(props.id ?? '')) })
      : api.POST('/campaigns', { body: body.value }),
  )
  draft.finish()
  await router.replace(`/campaigns/${saved.id}`)
}

function showStepOf(error: ApiError): void {
  const at = fieldsByStep.findIndex((fields) => fields.some((field) => concerns(error, field)))
  if (at >= 0) step.value = at
}
</script>

<template>
  <StepTrail :steps="wizardSteps()" :at="step" />
  <el-alert
    v-if="id && original?.approval"
    type="warning"
    :title="t('campaigns.editWithdraws')"
    :closable="false"
    show-icon
  />
  <el-alert
    v-if="id && original?.state === 'scheduled'"
    type="warning"
    :title="t('campaigns.editUnschedules')"
    :closable="false"
    show-icon
  />
  <DraftNote :draft="draft" />
  <div class="with-aside">
    <ServerForm :submit="advance" class="card" @refused="showStepOf">
      <div v-show="step === 0">
        <FormField name="name" :label="t('campaigns.name')" :hint="t('campaigns.nameHint')">
          <el-input v-model="form.name" maxlength="200" />
        </FormField>
        <FormField
          name="segment_ids"
          :label="t('campaigns.sendTo')"
          :hint="
            form.segment_ids.length === 1 && first.data
              ? t('segments.matches', { n: first.data.count })
              : t('campaigns.sendToHint')
          "
        >
          <NamedSelect v-model="form.segment_ids" :from="segments" />
          <ActionButton
            v-if="segments.data?.length === 0 && can('customers:write')"
            link
            type="primary"
            :label="t('campaigns.addEveryone')"
            :action="addEveryone"
          />
        </FormField>
        <FormField name="exclude_segment_ids" :label="t('campaigns.exclude')" :hint="t('campaigns.excludeHint')">
          <NamedSelect v-model="form.exclude_segment_ids" :from="segments" :placeholder="t('nobody')" />
        </FormField>
      </div>
      <div v-show="step === 1">
        <FormField name="template_id" :label="t('templates.one')">
          <div class="row fill">
            <NamedSelect v-model="form.template_id" :from="templates" style="flex: 1 1 200px" />
            <el-button @click="writing = true">{{ t('templates.new') }}</el-button>
          </div>
        </FormField>
        <FormField
          v-if="isNotice"
          name="service_notice"
          :hint="can('settings:write') ? t('campaigns.serviceNoticeHint') : t('campaigns.serviceNoticeOwner')"
        >
          <el-checkbox v-model="form.service_notice" :disabled="!can('settings:write') && !form.service_notice">
            {{ t('campaigns.serviceNotice') }}
          </el-checkbox>
        </FormField>
        <FormField
          name="channel_ids"
          :label="t('nav.channels')"
          :hint="channels.data?.length === 0 ? t('waiting.no_channel') : t('campaigns.channelsHint')"
        >
          <NamedSelect v-model="form.channel_ids" :from="channels" :placeholder="t('campaigns.allChannels')" />
        </FormField>
      </div>
      <div v-show="step === 2">
        <FormField name="send_at" :label="t('campaigns.sendAt')" :hint="t('campaigns.sendAtHint', { zone })">
          <TimePicker v-model="form.send_at" :placeholder="t('campaigns.atLaunch')" />
        </FormField>
        <FormField name="expires_at" :label="t('campaigns.expiresAt')" :hint="t('campaigns.expiresHint')">
          <TimePicker v-model="form.expires_at" :placeholder="t('never')" />
        </FormField>
      </div>
      <template #actions="{ busy }">
        <el-button v-if="step > 0" @click="step--">{{ t('back') }}</el-button>
        <el-button type="primary" native-type="submit" :disabled="!complete" :loading="busy">
          {{ step < lastStep ? t('continue') : t('campaigns.saveAndReview') }}
        </el-button>
      </template>
    </ServerForm>
    <PhonePreview :wording="template" :customer-id="first.data?.sample?.[0]?.id" />
  </div>
  <TemplateDialog
    v-if="writing"
    for-campaign
    :signature="templates.data?.[0]?.signature"
    @saved="adopt"
    @close="writing = false"
  />
</template>
