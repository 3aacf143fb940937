<script setup lang="ts" generic="Value extends string | string[] | undefined">
import { all } from '@/api/lists'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import ComboBox from './ComboBox.vue'

defineProps<{ create?: boolean }>()
const chosen = defineModel<Value>({ required: true })
const tags = useQuery(() => all('/tags'))
</script>

<template>
  <ComboBox
    v-model="chosen"
    :choices="tags.data?.map(({ name }) => ({ value: name }))"
    :create="create"
    :placeholder="create ? t('customers.pickTag') : t('customers.tag')"
    :no-data-text="t('nothingYet')"
    clearable
  />
</template>
