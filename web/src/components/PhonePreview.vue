<script setup lang="ts">
import { computed } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import { useQuery, useSettled } from '@/composables/query'
import { joined } from '@/format'
import { t } from '@/i18n'

// The server renders the text, so the preview has the signature, the opt-out and the parts that will be billed.
const props = defineProps<{
  wording?: Pick<Schemas['Template'], 'kind' | 'signature' | 'body' | 'verbatim' | 'filed_for'>
  /** A text that is made already, to show in place of the wording. */
  sample?: { text: string; length: number; parts: number }
  customerId?: string
}>()

const request = useSettled(() => {
  const { kind, signature, body, verbatim, filed_for } = props.wording ?? {}
  if (props.sample || !kind || !body?.trim()) return undefined
  return {
    kind,
    body,
    verbatim,
    filed_for,
    signature: signature?.trim() || t('templates.signature'),
    customer_id: props.customerId,
  }
})
const preview = useQuery(async () => request.value && got(api.POST('/templates/preview', { body: request.value })))
const rendered = computed(() => (preview.error ? undefined : preview.data))
const shown = computed(() => props.sample ?? rendered.value)
</script>

<template>
  <figure :aria-label="t('templates.preview')">
    <div class="phone">
      <div class="sender">{{ t('templates.preview') }}</div>
      <p v-if="shown" class="bubble">{{ shown.text }}</p>
      <p v-else class="small idle" :class="preview.error ? 'bad' : 'muted'">
        {{ preview.error?.message ?? t('templates.previewIdle') }}
      </p>
    </div>
    <figcaption v-if="shown">
      <strong>{{ t('templates.length', { n: shown.length }) }} · {{ t('parts', { n: shown.parts }) }}</strong>
      <p v-if="rendered?.missing.length" class="muted small">
        {{ t('templates.varies', { fields: joined(rendered.missing) }) }}
      </p>
    </figcaption>
    <slot v-if="rendered" :preview="rendered" />
  </figure>
</template>

<style scoped>
figure {
  width: 260px;
  margin: 0 auto 16px;
}
.phone {
  min-height: 300px;
  padding: 0 12px 24px;
  background: #fff;
  border: 7px solid #27303b;
  border-radius: 34px;
}
.sender {
  padding-bottom: 8px;
  margin: 0 -12px 14px;
  font-size: 12px;
  color: var(--muted);
  text-align: center;
  border-bottom: 1px solid var(--line);
}
.sender::before {
  display: block;
  width: 70px;
  height: 16px;
  margin: 8px auto;
  content: '';
  background: #27303b;
  border-radius: 99px;
}
.bubble {
  width: fit-content;
  max-width: 94%;
  padding: 9px 12px;
  white-space: pre-wrap;
  background: #eceef1;
  border-radius: 16px 16px 16px 4px;
}
.idle,
figcaption {
  margin-top: 12px;
  text-align: center;
}
</style>
