<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger - %msg%n%ex{3}</pattern>
    </encoder>
  </appender>
  <!-- Logback's default is DEBUG, at which the stores' client libraries log every packet. -->
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
