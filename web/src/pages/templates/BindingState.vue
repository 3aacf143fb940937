<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import StateTag from '@/components/StateTag.vue'
import { t } from '@/i18n'
import { catalogue } from '@/locales'
import CarrierNotes from './CarrierNotes.vue'
import { blocks, tagOf, type Carrier } from './catalogue'

const props = defineProps<{
  state: Schemas['Binding']['state']
  reason?: string
  carriers?: Carrier[] | null
  brief?: boolean
}>()
const { reasons } = catalogue.bindings
const why = computed(() =>
  Object.keys(reasons).includes(props.reason ?? '')
    ? t(`bindings.reasons.${props.reason as keyof typeof reasons}`)
    : props.reason,
)
</script>

<template>
  <span v-if="state === 'none'" class="muted small">{{ t('bindings.none') }}</span>
  <StateTag
    v-else-if="state === 'blocked_by_carriers' || (state === 'approved' && carriers?.some(blocks))"
    state="blocked_by_carriers"
  />
  <StateTag v-else :state="tagOf(state)" />
  <p v-if="why" class="muted small">{{ why }}</p>
  <CarrierNotes v-if="!brief" :carriers="carriers" />
  <span v-else-if="carriers?.some((one) => one.state === 'unknown')" class="muted small">
    {{ t('carriers.unsure') }}
  </span>
</template>
