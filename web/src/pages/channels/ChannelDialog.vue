<script setup lang="ts">
import { computed, reactive, ref, watch } from 'vue'
import { byId, got, api, type Schemas } from '@/api/client'
import FoldedFields from '@/components/FoldedFields.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { useEdits } from '@/composables/edits'
import { isZero } from '@/format'
import { t } from '@/i18n'
import { tellKept } from '@/pages/templates/kept'
import { can, session } from '@/session'
import ConfigField from './ConfigField.vue'
import LimitFields from './LimitFields.vue'
import { root, inLanguage, type Channel, type Kind } from './channel'
import { changesOf, entriesOf, isSecret } from './config'
import { warnIfNoReplies } from './replyWarning'
import { bodyOf, limitsOf } from './limits'

const props = defineProps<{ kinds: Kind[]; channel?: Channel }>()
const admin = can('platform:administer')

const events = {
  'message.outcome': 'event.message_outcome',
  'campaign.outcome': 'event.campaign_outcome',
  'reply.received': 'event.reply_received',
  'recipient.opted_out': 'event.recipient_opted_out',
} as const

const form = reactive({
  name: props.channel?.name ?? '',
  kind: props.channel?.kind ?? '',
  price: props.channel && !isZero(props.channel.price) ? props.channel.price : '',
  currency: props.channel?.currency ?? session.value?.merchant?.currency ?? 'CNY',
  events: [...(props.channel?.events ?? [])],
})
const kind = computed(() => props.kinds.find(({ name }) => name === form.kind))
const subscribes = computed(() => form.kind === 'webhook' && !admin)
const fields = computed(() =>
  (kind.value?.fields ?? []).filter((field) => !(props.channel?.secrets_in_nacos && isSecret(field))),
)
const advanced = computed(() => fields.value.filter((field) => field.advanced))
const entries = ref(entriesOf(fields.value, props.channel?.config))
watch(
  () => form.kind,
  () => (entries.value = entriesOf(fields.value, props.channel?.config)),
)
const limits = ref(limitsOf(props.channel))

function whole(): Schemas['ChannelChange'] & { name: string } {
  return {
    ...bodyOf(limits.value),
    ...(kind.value?.staff ? { countries: undefined } : { price: form.price.trim() || '0' }),
    name: form.name,
    config: changesOf(fields.value, entries.value, props.channel?.config),
    events: subscribes.value ? form.events : undefined,
  }
}
const edits = useEdits(whole)

async function save(): Promise<void> {
  if (!props.channel) {
    const body = { ...whole(), kind: form.kind, currency: form.currency.trim() }
    return warnIfNoReplies(await got(api.POST(`${root()}/channels`, { body })))
  }
  const [path, id] = [`${root()}/channels/{id}` as const, byId(props.channel.id)]
  // The config holds only the keys that were changed, and the server merges those.
  const body = await edits.onto(async () => {
    const current = await got(api.GET(path, id))
    return { ...bodyOf(limitsOf(current)), events: current.events }
  })
  const changed = await got(api.PATCH(path, { ...id, body }))
  tellKept('channels', changed)
  warnIfNoReplies(changed)
}
</script>

<template>
  <FormDialog :title="channel ? t('channels.edit') : t('channels.new')" :submit="save">
    <FormField name="name" :label="t('name')"><el-input v-model="form.name" /></FormField>
    <FormField name="kind" :label="t('kind')" :hint="inLanguage(kind?.hint)">
      <el-select v-model="form.kind" :disabled="Boolean(channel)" filterable>
        <el-option-group v-for="group in ['sms', 'staff'] as const" :key="group" :label="t(`channels.${group}`)">
          <el-option
            v-for="one in kinds.filter(({ staff }) => staff === (group === 'staff'))"
            :key="one.name"
            :value="one.name"
            :label="inLanguage(one.title)"
          />
        </el-option-group>
      </el-select>
    </FormField>
    <p v-if="admin && channel" class="muted small identity">
      {{ t(channel.secrets_in_nacos ? 'channels.inNacos' : 'channels.id', { id: channel.id }) }}
    </p>
    <ConfigField
      v-for="field in fields.filter((one) => !one.advanced)"
      :key="`${form.kind}.${field.name}`"
      v-model="entries[field.name]"
      :field="field"
      :stored="Boolean(channel)"
    />
    <FormField v-if="subscribes" name="events" :label="t('channels.events')">
      <el-checkbox-group v-model="form.events" style="display: grid">
        <el-checkbox v-for="(text, event) in events" :key="event" :value="event">
          {{ t(text) }}
          <code class="muted">{{ event }}</code>
        </el-checkbox>
      </el-checkbox-group>
    </FormField>
    <div v-if="kind && !kind.staff" :class="{ halves: admin && !channel }">
      <FormField
        name="price"
        :label="t('channels.price')"
        :hint="admin ? t('channels.adminPriceHint') : t('channels.priceHint')"
      >
        <el-input v-model="form.price" inputmode="decimal" placeholder="0">
          <template #suffix>{{ form.currency }}</template>
        </el-input>
      </FormField>
      <FormField
        v-if="admin && !channel"
        name="currency"
        :label="t('settings.currency')"
        :hint="t('channels.currencyHint')"
      >
        <el-input v-model="form.currency" maxlength="3" />
      </FormField>
    </div>
    <FoldedFields
      v-if="advanced.length"
      :title="t('channels.advanced')"
      :names="advanced.map(({ name }) => `config.${name}`)"
    >
      <ConfigField
        v-for="field in advanced"
        :key="`${form.kind}.${field.name}`"
        v-model="entries[field.name]"
        :field="field"
        :stored="Boolean(channel)"
      />
    </FoldedFields>
    <LimitFields v-if="kind" v-model="limits" :staff="kind.staff" />
  </FormDialog>
</template>

<style scoped>
.identity {
  margin-bottom: 16px;
}
</style>
