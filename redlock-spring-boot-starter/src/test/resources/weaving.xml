<?xml version="1.0" encoding="UTF-8"?>
<!-- What an application puts in its own META-INF/aop.xml. -->
<aspectj>
  <weaver options="-Xlint:ignore">
    <include within="dev.redlock.spring.woven..*"/>
  </weaver>
</aspectj>
