package dev.redlock.spring.web;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ProblemDetail;

/** Maps a busy lock to 409 and an outage to 503, unless the application handles them. */
@AutoConfiguration
@ConditionalOnClass(ProblemDetail.class)
@ConditionalOnWebApplication
public final class LockProblemAutoConfiguration {

    @Bean
    LockProblemAdvice redlockProblemAdvice() {
        return new LockProblemAdvice();
    }
}
