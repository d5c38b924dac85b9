"""Face for sudo and polkit: the PAM helper, the service that it asks, and turning them on. Only on Linux."""
