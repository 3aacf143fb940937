<script setup lang="ts">
import { computed } from 'vue'
import ComboBox from '@/components/ComboBox.vue'
import { t } from '@/i18n'
import { roleName, roles } from '../receivables/books'

// The user may also type a role of the merchant's own.
const props = defineProps<{ supervisor?: boolean }>()
const role = defineModel<string>({ required: true })
const choices = computed(() => [
  ...(props.supervisor ? [{ value: 'supervisor', label: t('policy.supervisor') }] : []),
  ...roles.map((value) => ({ value, label: roleName(value) })),
])
</script>

<template>
  <ComboBox v-model="role" :choices="choices" create />
</template>
