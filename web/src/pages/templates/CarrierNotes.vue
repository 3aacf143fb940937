<script setup lang="ts">
import { t } from '@/i18n'
import { blocks, type Carrier } from './catalogue'

defineProps<{ carriers?: Carrier[] | null }>()
</script>

<template>
  <p v-for="one in carriers" :key="one.carrier" class="small" :class="blocks(one) ? 'bad' : 'muted'">
    {{ t('carriers.line', { carrier: t(`carriers.${one.carrier}`), state: t(`carriers.${one.state}`) }) }}
    <template v-if="one.reason">({{ one.reason }})</template>
  </p>
</template>
