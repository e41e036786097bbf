"""Each way to install jitform, tried from outside the checkout."""
