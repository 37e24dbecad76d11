<?xml version="1.0" encoding="UTF-8"?>
<!-- Read only by AspectJ's load-time weaver. -->
<aspectj>
  <aspects>
    <aspect name="dev.redlock.spring.aop.WovenAdvice$Outer"/>
    <aspect name="dev.redlock.spring.aop.WovenAdvice$Inner"/>
    <concrete-aspect name="dev.redlock.spring.aop.WovenMarker">
      <declare-annotation method="@dev.redlock.spring.DistributedLock !abstract * *(..)"
                          annotation="@dev.redlock.spring.internal.metadata.Woven"/>
      <declare-annotation method="@(@dev.redlock.spring.DistributedLock *) !abstract * *(..)"
                          annotation="@dev.redlock.spring.internal.metadata.Woven"/>
    </concrete-aspect>
  </aspects>
</aspectj>
