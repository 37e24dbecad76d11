package dev.redlock.spring.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import dev.redlock.LockBusyException;
import dev.redlock.LockUnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.reactive.config.EnableWebFlux;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

class LockProblemsTest {
    private static final String SECRET = "account:4711";
    private static final AutoConfigurations PROBLEMS = AutoConfigurations.of(LockProblemAutoConfiguration.class);

    private final WebApplicationContextRunner servlet = new WebApplicationContextRunner()
            .withConfiguration(PROBLEMS)
            .withUserConfiguration(Mvc.class, Endpoints.class);

    @Test
    void mvcAnswersWithProblemsThatHideTheKey() {
        servlet.run(context -> {
            MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).build();
            assertProblem(mvc.perform(get("/busy")).andReturn().getResponse(), 409);
            assertProblem(mvc.perform(get("/down")).andReturn().getResponse(), 503);
            assertProblem(mvc.perform(get("/joined")).andReturn().getResponse(), 409);
            assertThat(mvc.perform(get("/wrapped")).andReturn().getResponse().getStatus())
                    .isEqualTo(423);
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void anOutageDoesNotLogAWarningPerRequest(CapturedOutput output) {
        servlet.run(
                context -> MockMvcBuilders.webAppContextSetup(context).build().perform(get("/down")));
        assertThat(output.getAll()).doesNotContainPattern("WARN.*" + SECRET);
    }

    @Test
    void theApplicationsOwnAdviceComesFirst() {
        servlet.withUserConfiguration(OwnAdvice.class).run(context -> {
            MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).build();
            assertThat(mvc.perform(get("/busy")).andReturn().getResponse().getStatus())
                    .isEqualTo(429);
            assertProblem(mvc.perform(get("/down")).andReturn().getResponse(), 503);
        });
    }

    @Test
    void webFluxAnswersTheSame() {
        new ReactiveWebApplicationContextRunner()
                .withConfiguration(PROBLEMS)
                .withUserConfiguration(Flux.class, Endpoints.class)
                .run(context -> {
                    WebTestClient web = WebTestClient.bindToApplicationContext(context)
                            .configureClient()
                            .responseTimeout(Duration.ofSeconds(30))
                            .build();
                    var busy = web.get()
                            .uri("/later")
                            .exchange()
                            .expectBody(String.class)
                            .returnResult();
                    assertThat(busy.getStatus().value()).isEqualTo(409);
                    assertThat(busy.getResponseHeaders().getContentType())
                            .isEqualTo(MediaType.APPLICATION_PROBLEM_JSON);
                    assertThat(busy.getResponseBody()).doesNotContain(SECRET);
                    web.get().uri("/down").exchange().expectStatus().isEqualTo(503);
                    web.get().uri("/wrapped").exchange().expectStatus().isEqualTo(423);
                });
    }

    private static void assertProblem(MockHttpServletResponse response, int status) throws Exception {
        assertThat(response.getStatus()).isEqualTo(status);
        assertThat(response.getContentType()).isEqualTo(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        assertThat(response.getContentAsString())
                .contains("\"status\":" + status)
                .doesNotContain(SECRET);
    }

    @EnableWebMvc
    static class Mvc {}

    @EnableWebFlux
    static class Flux {}

    @RestController
    @SuppressWarnings("DoNotCallSuggester")
    static class Endpoints {
        @GetMapping("/busy")
        String busy() {
            throw new LockBusyException(SECRET);
        }

        @GetMapping("/down")
        String down() {
            throw new LockUnavailableException(SECRET);
        }

        @GetMapping("/later")
        CompletableFuture<String> later() {
            return CompletableFuture.failedFuture(new LockBusyException(SECRET));
        }

        @GetMapping("/joined")
        String joined() {
            return later().join();
        }

        @GetMapping("/wrapped")
        String wrapped() {
            throw new ResponseStatusException(HttpStatus.LOCKED, "Mine", new LockBusyException(SECRET));
        }
    }

    @RestControllerAdvice
    static class OwnAdvice {
        @ExceptionHandler(LockBusyException.class)
        @ResponseStatus(HttpStatus.TOO_MANY_REQUESTS)
        void busy() {}
    }
}
