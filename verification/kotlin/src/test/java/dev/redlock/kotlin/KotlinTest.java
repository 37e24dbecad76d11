package dev.redlock.kotlin;

import org.junit.jupiter.api.Nested;

class KotlinTest {
    @Nested
    class CurrentDefaults extends KotlinContract {
        CurrentDefaults() {
            super(KotlinFixtures.CURRENT_DEFAULTS);
        }
    }

    @Nested
    class LambdaClasses extends KotlinContract {
        LambdaClasses() {
            super(KotlinFixtures.LAMBDA_CLASSES);
        }
    }
}
